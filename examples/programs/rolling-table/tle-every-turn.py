# Makes every turn, even two billion of them.
import sys

tokens = iter(sys.stdin.read().split())
for n in tokens:
    m = int(next(tokens))
    grid = [next(tokens) for _ in range(int(n))]
    for _ in range(m if m >= 0 else -3 * m):
        grid = ["".join(column) for column in zip(*reversed(grid))]
    print("\n".join(grid))
