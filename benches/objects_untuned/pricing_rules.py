# Prices baskets by rules that are built from conditions, with money as immutable objects.
class Dice:
    def __init__(self, seed):
        self.seed = seed

    def below(self, limit):
        self.seed = self.seed * 48271 % 2147483647
        return self.seed % limit


class Money:
    def __init__(self, pence):
        self.pence = pence

    def __add__(self, other):
        return Money(self.pence + other.pence)

    def __sub__(self, other):
        return Money(self.pence - other.pence)

    def __mul__(self, count):
        return Money(self.pence * count)

    def __gt__(self, other):
        return self.pence > other.pence

    def percent(self, rate):
        return Money(self.pence * rate // 100)


class Product:
    def __init__(self, aisle, price):
        self.aisle, self.price = aisle, price


class Line:
    def __init__(self, product, count):
        self.product, self.count = product, count

    @property
    def amount(self):
        return self.product.price * self.count


class Condition:
    def __and__(self, other):
        return Both(self, other)

    def __invert__(self):
        return Not(self)


class Both(Condition):
    def __init__(self, one, other):
        self.one, self.other = one, other

    def holds(self, line):
        return self.one.holds(line) and self.other.holds(line)


class Not(Condition):
    def __init__(self, inner):
        self.inner = inner

    def holds(self, line):
        return not self.inner.holds(line)


class InAisle(Condition):
    def __init__(self, aisle):
        self.aisle = aisle

    def holds(self, line):
        return line.product.aisle == self.aisle


class Over(Condition):
    def __init__(self, limit):
        self.limit = limit

    def holds(self, line):
        return line.amount > self.limit


class Offer:
    def __init__(self, condition, size):
        self.condition, self.size = condition, size

    def saving(self, line):
        return self.worth(line) if self.condition.holds(line) else NOTHING


class PercentOff(Offer):
    def worth(self, line):
        return line.amount.percent(self.size)


class OneFree(Offer):
    def worth(self, line):
        return line.product.price * (line.count // self.size)


class Till:
    def __init__(self, offers):
        self.offers, self.takings = offers, NOTHING

    def best_saving(self, line):
        best = NOTHING
        for offer in self.offers:
            saving = offer.saving(line)
            if saving > best:
                best = saving
        return best

    def ring_up(self, basket):
        for line in basket:
            self.takings += line.amount - self.best_saving(line)


NOTHING = Money(0)
dice = Dice(17)
products = [Product(("fruit", "dairy", "drink", "bread")[k % 4], Money(40 + k * 37 % 400)) for k in range(60)]
till = Till(
    [
        PercentOff(InAisle("dairy") & Over(Money(500)), 15),
        OneFree(InAisle("fruit"), 3),
        PercentOff(~InAisle("drink") & Over(Money(1200)), 10),
        OneFree(InAisle("bread") & ~Over(Money(900)), 2),
    ]
)
for _ in range(2_800_000):
    till.ring_up([Line(products[dice.below(60)], 1 + dice.below(6)) for _ in range(1 + dice.below(12))])
print(till.takings.pence)
