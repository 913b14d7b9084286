# Breeds trees of arithmetic, to fit a table of numbers.
class Dice:
    def __init__(self, seed):
        self.seed = seed

    def below(self, limit):
        self.seed = self.seed * 48271 % 2147483647
        return self.seed % limit


class Leaf:
    size = 1

    def part(self, index):
        return self

    def grafted(self, index, graft):
        return graft


class Input(Leaf):
    def value(self, x):
        return x


class Number(Leaf):
    def __init__(self, number):
        self.number = number

    def value(self, x):
        return self.number


class Operation:
    def __init__(self, left, right):
        self.left, self.right, self.size = left, right, 1 + left.size + right.size

    def value(self, x):
        return self.combine(self.left.value(x), self.right.value(x)) % 1009

    def part(self, index):
        if index == 0:
            return self
        return self.left.part(index - 1) if index <= self.left.size else self.right.part(index - 1 - self.left.size)

    def grafted(self, index, graft):
        if index == 0:
            return graft
        if index <= self.left.size:
            return type(self)(self.left.grafted(index - 1, graft), self.right)
        return type(self)(self.left, self.right.grafted(index - 1 - self.left.size, graft))


class Sum(Operation):
    def combine(self, a, b):
        return a + b


class Difference(Operation):
    def combine(self, a, b):
        return a - b


class Product(Operation):
    def combine(self, a, b):
        return a * b


class Creature:
    def __init__(self, formula):
        self.formula = formula
        self.error = sum(abs(formula.value(x) - (x * x * x + 7 * x + 3) % 1009) for x in range(16))


class Population:
    def __init__(self, dice):
        self.dice = dice
        self.creatures = [Creature(self.grow(3)) for _ in range(60)]

    def grow(self, depth):
        if depth == 0:
            return Input() if self.dice.below(2) else Number(self.dice.below(10))
        return (Sum, Difference, Product)[self.dice.below(3)](self.grow(depth - 1), self.grow(depth - 1))

    def parent(self):
        one, other = self.creatures[self.dice.below(60)], self.creatures[self.dice.below(60)]
        return (one if one.error < other.error else other).formula

    def child(self):
        mother, father = self.parent(), self.parent()
        formula = mother.grafted(self.dice.below(mother.size), father.part(self.dice.below(father.size)))
        return Creature(formula if formula.size < 40 else self.grow(3))

    def breed(self):
        self.creatures = [self.child() for _ in self.creatures]


dice = Dice(19)
total = 0
for _ in range(13):
    population = Population(dice)
    for _ in range(20):
        population.breed()
    total += min(creature.error for creature in population.creatures)
print(total)
