solution: reference.py
match: numbers
points: {"easy/*": 30, "hard/*": 70}
