# A new object of numbers may have the block of the one that it replaces, but only if nobody can tell.
import weakref


class Vector:
    def __init__(self, x, y):
        self.x, self.y = x, y


class Twin(Vector):
    pass


class Noisy:
    def __del__(self):
        print("part freed")


class Body:
    def __init__(self):
        self.place, self.pair, self.turned = Vector(0, 0.5), (0, 0), 1j


def move(body, other):
    place = other.place
    body.place = Vector(body.place.x + 1, body.place.y * 1.5)
    body.pair = (body.pair[1] + 1, body.pair[0])
    body.turned *= 1j
    return place.x


def drift(body):
    body.place = Vector(body.place.x + 1, 0.25)


body, other = Body(), Body()
print(sum(move(body, body if turn % 3 else other) for turn in range(30_000)))
print(vars(body.place), body.pair, body.turned)

body = Body()
kept, seen, same = [], set(), 0
for turn in range(30_000):
    if turn % 5000 == 4999:
        kept.append((body.place, body.pair))
        seen.add(body.pair)
        seen.discard(body.pair)
    move(body, other)
    drift(body)
print([(place.x, pair) for place, pair in kept], hash(body.pair) == hash(tuple(list(body.pair))))

for _ in range(30_000):
    before = id(body.place)
    drift(body)
    same += id(body.place) == before
print(same)

reference = weakref.ref(body.place, lambda _: print("called back"))
drift(body)
print(reference())

body.place.y = Noisy()
drift(body)
print("after")

body.place.extra = Noisy()
drift(body)
print(hasattr(body.place, "extra"))

for turn in range(30_000):
    if turn % 2:
        body.place = Twin(turn, 1.0)
    drift(body)
print(type(body.place).__name__, body.place.x)

Vector.__del__ = lambda self: print("vector freed", self.x)
drift(body)
del Vector.__del__
