def median(numbers):
    ordered = sorted(numbers)
    while len(ordered) != 1:
        ordered = ordered[1:-1]
    return ordered[0]
