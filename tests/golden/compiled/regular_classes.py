# Compiled code does without an instance's shape only while every instance of the class agrees.
TURNS = 70_000


def fresh_class():
    class Point:
        def __init__(self, x, y):
            self.x = x
            self.y = y

        def size(self):
            return self.x - self.y

        def spare(self):
            self.z = 0

    return Point


def backwards(point):
    other = object.__new__(type(point))
    other.y, other.x = 100, 1
    return other


def unfinished(point):
    other = object.__new__(type(point))
    other.x = 1
    return other


def hidden(point):
    point.size = lambda: 1000
    return point


def opened(point):
    vars(point)["size"] = lambda: 2000
    return point


def converted(point):
    other = type("Bare", (), {})()
    other.size = lambda: 3000
    other.__class__ = type(point)
    other.x = 5
    return other


for change in backwards, unfinished, hidden, opened, converted:
    scope = {"point": fresh_class()(3, 2), "change": change, "TURNS": TURNS}
    source = """
total = 0
for turn in range(TURNS):
    if turn == TURNS - 5:
        point = change(point)
    point.x += 0
    total += point.size()
"""
    try:
        exec(source, scope)
    except AttributeError as error:
        print(error)
    print(change.__name__, scope["total"])
