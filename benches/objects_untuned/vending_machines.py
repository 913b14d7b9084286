# Machines whose states are objects, and the customers who use them.
class Dice:
    def __init__(self, seed):
        self.seed = seed

    def below(self, limit):
        self.seed = self.seed * 48271 % 2147483647
        return self.seed % limit


class State:
    def insert(self, machine, coin):
        machine.credit += coin
        return PAID

    def choose(self, machine, slot):
        return self

    def cancel(self, machine):
        return self


class Idle(State):
    pass


class Paid(State):
    def choose(self, machine, slot):
        if slot.is_empty():
            machine.announce("empty", slot)
            return CLOSED
        if machine.credit < slot.price:
            return self
        machine.sell(slot)
        return self.cancel(machine)

    def cancel(self, machine):
        machine.refund()
        return IDLE


class Closed(Paid):
    def insert(self, machine, coin):
        machine.returned += coin
        return self

    def choose(self, machine, slot):
        return self


class Slot:
    def __init__(self, name, price):
        self.name, self.price, self.stock = name, price, 0

    def is_empty(self):
        return self.stock == 0


class Supplier:
    def notice(self, event, slot):
        if event == "empty":
            slot.stock = 20


class Accountant:
    def __init__(self):
        self.takings = {}

    def notice(self, event, slot):
        if event == "sold":
            self.takings[slot.name] = self.takings.get(slot.name, 0) + slot.price


class Machine:
    def __init__(self, listeners):
        self.state, self.credit, self.returned, self.listeners = IDLE, 0, 0, listeners
        self.slots = [Slot("tea", 80), Slot("soup", 150), Slot("crisps", 65), Slot("water", 50)]

    def announce(self, event, slot):
        for listener in self.listeners:
            listener.notice(event, slot)

    def sell(self, slot):
        slot.stock -= 1
        self.credit -= slot.price
        self.announce("sold", slot)

    def refund(self):
        self.returned += self.credit
        self.credit = 0

    def handle(self, action):
        self.state = action.apply(self.state, self)


class Insert:
    def __init__(self, coin):
        self.coin = coin

    def apply(self, state, machine):
        return state.insert(machine, self.coin)


class Choose:
    def __init__(self, number):
        self.number = number

    def apply(self, state, machine):
        return state.choose(machine, machine.slots[self.number])


class Cancel:
    def apply(self, state, machine):
        return state.cancel(machine)


def next_action(dice):
    roll = dice.below(10)
    if roll < 6:
        return Insert((10, 20, 50)[roll % 3])
    return Choose(dice.below(4)) if roll < 9 else Cancel()


IDLE, PAID, CLOSED = Idle(), Paid(), Closed()
dice, accountant = Dice(11), Accountant()
machines = [Machine([Supplier(), accountant]) for _ in range(8)]
for _ in range(10_000_000):
    for machine in machines:
        machine.handle(next_action(dice))
print(sorted(accountant.takings.items()), sum(machine.returned for machine in machines))
