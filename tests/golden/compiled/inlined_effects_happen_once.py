"""A small function that fails or takes a new path is run again, which must not repeat what it has stored."""


class Counter:
    def __init__(self):
        self.count = self.big = 0

    def add(self, amount):
        if amount > 1000:
            self.big += 1
        self.count += 1
        return 10 // amount


counter, errors = Counter(), 0
for i in range(100_000):
    try:
        counter.add(2000 if i % 9973 == 0 else i % 30_011)
    except ZeroDivisionError:
        errors += 1
print(counter.count, counter.big, errors)


class Base:
    def __init__(self, x):
        self.x = x


class Point(Base):
    def __init__(self, x, y):
        super().__init__(x * 1.0)
        self.y = self.twin = y
        self.ratio = self.x / y

    def __del__(self):
        made.append(list(vars(self)))


def last_point(values):
    for y in values:
        point = Point(1, y)
    return point


made, finalizer = [], Point.__del__
del Point.__del__
point = last_point([2] * 100_000 + [float("nan")])
print(vars(point), point.y is point.twin)
Point.__del__ = finalizer
try:
    last_point([2] * 100_000 + [0])
except ZeroDivisionError as error:
    print(error)
print(len(made), sorted(made, key=len)[0])
del Point.__del__
