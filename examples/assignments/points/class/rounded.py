a, b = input().split()
print(float(a) + float(b))
