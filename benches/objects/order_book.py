# A matching engine with price levels kept as sorted linked lists.
class Order:
    def __init__(self, price, size):
        self.price, self.size, self.next = price, size, None

    def is_filled(self):
        return self.size == 0

    def trade(self, other):
        size = min(self.size, other.size)
        self.size -= size
        other.size -= size
        return Trade(other.price, size)


class Trade:
    def __init__(self, price, size):
        self.price, self.size = price, size

    def value(self):
        return self.price * self.size


class Side:
    def __init__(self):
        self.best, self.count = None, 0

    def rest(self, order):
        before, after = None, self.best
        while after is not None and not self.outranks(order.price, after.price):
            before, after = after, after.next
        order.next = after
        if before is None:
            self.best = order
        else:
            before.next = order
        self.count += 1

    def drop_best(self):
        self.best = self.best.next
        self.count -= 1

    def crosses(self, order):
        return self.best is not None and not self.outranks(order.price, self.best.price)


class Bids(Side):
    def outranks(self, price, other):
        return price > other


class Asks(Side):
    def outranks(self, price, other):
        return price < other


class Book:
    def __init__(self):
        self.bids, self.asks, self.turnover = Bids(), Asks(), 0

    def submit(self, order, is_buy):
        own, opposite = (self.bids, self.asks) if is_buy else (self.asks, self.bids)
        while not order.is_filled() and opposite.crosses(order):
            self.turnover += order.trade(opposite.best).value()
            if opposite.best.is_filled():
                opposite.drop_best()
        if not order.is_filled() and own.count < 60:
            own.rest(order)


book, seed = Book(), 99
for _ in range(50_000_000):
    seed = seed * 48271 % 2147483647
    book.submit(Order(100 + seed % 21, 1 + seed // 21 % 9), is_buy=seed & 1024 == 0)
print(book.turnover)
