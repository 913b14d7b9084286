# Rabbits and foxes on a wrapping grid, with positions as named tuples.
from collections import namedtuple


class Position(namedtuple("Position", "x y")):
    def moved(self, dx, dy):
        return Position((self.x + dx) % SIZE, (self.y + dy) % SIZE)

    def neighbours(self):
        for dx, dy in STEPS:
            yield self.moved(dx, dy)


SIZE, STEPS = 48, ((0, 1), (1, 0), (0, -1), (-1, 0))


class Field:
    def __init__(self):
        self.cells, self.seed = [[None] * SIZE for _ in range(SIZE)], 3

    def __getitem__(self, position):
        return self.cells[position.y][position.x]

    def __setitem__(self, position, creature):
        self.cells[position.y][position.x] = creature

    def pick(self, choices):
        self.seed = self.seed * 16807 % 2147483647
        return choices[self.seed % len(choices)] if choices else None

    def creatures(self):
        return [creature for row in self.cells for creature in row if creature is not None]


class Creature:
    def __init__(self, field, position):
        self.field, self.position, self.age, self.hunger = field, position, 0, 0
        field[position] = self

    def is_alive(self):
        return self.field[self.position] is self

    def destination(self):
        return self.field.pick([place for place in self.position.neighbours() if self.field[place] is None])

    def act(self):
        self.age += 1
        target, old = self.destination(), self.position
        if target is not None:
            self.field[old], self.position, self.field[target] = None, target, self
            if self.age % self.breeds == 0:
                type(self)(self.field, old)


class Rabbit(Creature):
    breeds = 3


class Fox(Creature):
    breeds = 9

    def destination(self):
        prey = self.field.pick([place for place in self.position.neighbours() if isinstance(self.field[place], Rabbit)])
        self.hunger = 0 if prey else self.hunger + 1
        return prey or super().destination()

    def act(self):
        super().act()
        if self.hunger > 3:
            self.field[self.position] = None


field, census = Field(), 0
for k in range(400):
    (Rabbit if k % 5 else Fox)(field, Position(k * 7 % SIZE, k * k % 47))
for _ in range(5000):
    for creature in field.creatures():
        if creature.is_alive():
            creature.act()
    census += sum(1 for creature in field.creatures() if isinstance(creature, Fox))
print(census)
