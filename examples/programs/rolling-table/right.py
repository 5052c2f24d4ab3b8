import sys

tokens = iter(sys.stdin.read().split())
for n in tokens:
    m = int(next(tokens))
    grid = [next(tokens) for _ in range(int(n))]
    for _ in range(m % 4):
        grid = ["".join(column) for column in zip(*reversed(grid))]
    print("\n".join(grid))
