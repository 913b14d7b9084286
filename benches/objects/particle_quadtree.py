# Bodies attract each other through a quadtree that is rebuilt at every step.
from dataclasses import dataclass


@dataclass
class Point:
    x: float
    y: float

    def plus(self, other, scale=1.0):
        return Point(self.x + other.x * scale, self.y + other.y * scale)

    def to(self, other):
        return other.plus(self, scale=-1.0)

    def square(self):
        return self.x**2 + self.y**2


@dataclass
class Body:
    place: Point
    speed: Point


class Quad:
    def __init__(self, centre, half):
        self.centre, self.half = centre, half
        self.mass, self.moment, self.body, self.children = 0, Point(0.0, 0.0), None, None

    def child_for(self, place):
        return self.children[(place.x > self.centre.x) + 2 * (place.y > self.centre.y)]

    def split(self):
        half = self.half / 2
        self.children = [Quad(self.centre.plus(Point(x, y), half), half) for y in (-1.0, 1.0) for x in (-1.0, 1.0)]

    def add(self, body):
        if self.mass == 0:
            self.body = body
        elif self.half > 1e-3:
            if self.children is None:
                self.split()
                self.child_for(self.body.place).add(self.body)
            self.child_for(body.place).add(body)
        self.mass += 1
        self.moment = self.moment.plus(body.place)

    def pull(self, place):
        offset = place.to(Point(self.moment.x / self.mass, self.moment.y / self.mass))
        square = offset.square() + 0.01
        if self.children is None or self.half * self.half < 0.1 * square:
            return Point(0.0, 0.0).plus(offset, self.mass / square)
        total = Point(0.0, 0.0)
        for child in self.children:
            if child.mass:
                total = total.plus(child.pull(place))
        return total


bodies = [Body(Point(k * 37 % 101 / 10 - 5, k * 59 % 103 / 10 - 5), Point(0.0, 0.0)) for k in range(500)]
for _ in range(600):
    root = Quad(Point(0.0, 0.0), 64.0)
    for body in bodies:
        root.add(body)
    for body in bodies:
        body.speed = body.speed.plus(root.pull(body.place), 1e-5)
    for body in bodies:
        body.place = body.place.plus(body.speed, 0.01)
print(round(sum(body.place.square() for body in bodies), 4))
