class Point:
    scale = 2

    def __init__(self, x):
        self.x = x

    def __add__(self, other):
        return Point(self.x + other.x)

    def size(self):
        return abs(self.x) * Point.scale % MODULUS


MODULUS = 97
total, point = 0, Point(0)
for turn in range(60_000):
    point = point + Point(-1)
    total += point.size()
    if turn == 10_000:
        MODULUS = 89
    elif turn == 20_000:
        Point.scale = 2.5
    elif turn == 30_000:
        abs = lambda x: 1
    elif turn == 40_000:
        Point.__add__ = lambda self, other: other
    elif turn == 50_000:
        Point.x = property(lambda self: 7, lambda self, value: None)
print(total, point.x)
