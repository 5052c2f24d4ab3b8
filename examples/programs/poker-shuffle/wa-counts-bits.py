# Takes any order of the bits for a rotation.
for k in range(1, int(input()) + 1):
    n, a, x, b, y = map(int, input().split())
    places = format((a - 1) ^ (b - 1), f"0{n}b")
    cards = format((x - 1) ^ (y - 1), f"0{n}b")
    print(f"Case {k}:", "Yes" if sorted(cards) == sorted(places) else "No")
