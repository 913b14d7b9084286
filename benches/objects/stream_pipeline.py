# Lazy streams in the manner of Java's, built from iterator objects and lambdas.
class Stream:
    def map(self, function):
        return Mapped(self, function)

    def filter(self, test):
        return Filtered(self, test)

    def reduce(self, total, combine):
        while self.has_next():
            total = combine(total, self.next())
        return total


class Interval(Stream):
    def __init__(self, start, stop):
        self.current, self.stop = start, stop

    def has_next(self):
        return self.current < self.stop

    def next(self):
        self.current += 1
        return self.current - 1


class Mapped(Stream):
    def __init__(self, source, function):
        self.source, self.function = source, function

    def has_next(self):
        return self.source.has_next()

    def next(self):
        return self.function(self.source.next())


class Filtered(Stream):
    def __init__(self, source, test):
        self.source, self.test, self.waiting = source, test, None

    def has_next(self):
        while self.waiting is None and self.source.has_next():
            item = self.source.next()
            if self.test(item):
                self.waiting = item
        return self.waiting is not None

    def next(self):
        item, self.waiting = self.waiting, None
        return item


class Order:
    def __init__(self, number):
        self.number, self.quantity = number, number % 7 + 1

    def price(self):
        return self.quantity * (self.number % 100)


def revenue(day):
    orders = Interval(day, day + 2000).map(Order).filter(lambda order: order.quantity != day % 7)
    return orders.map(lambda order: order.price()).reduce(0, lambda a, b: a + b)


print(Interval(0, 30_000).map(revenue).reduce(0, max))
