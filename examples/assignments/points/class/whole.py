a, b = input("Two numbers: ").split()
print("The sum is", int(a) + int(b))
