from collections import namedtuple

Point = namedtuple("Point", "x y")
for items in [(1, 2)] * 4 + [(3, 4, 5), (6,), (), (7, 8)]:
    try:
        print(tuple.__new__(Point, items).y)
    except IndexError as error:
        print(error)
