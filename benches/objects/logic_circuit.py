# A ripple-carry counter, simulated gate by gate with wires that notify their listeners.
class Wire:
    def __init__(self):
        self.level, self.listeners = False, []

    def set(self, level):
        if level != self.level:
            self.level = level
            for listener in self.listeners:
                listener.update()


class Gate:
    def __init__(self, a, b):
        self.a, self.b, self.out = a, b, Wire()
        a.listeners.append(self)
        b.listeners.append(self)

    def update(self):
        self.out.set(self.compute(self.a.level, self.b.level))


class And(Gate):
    def compute(self, a, b):
        return a and b


class Or(Gate):
    def compute(self, a, b):
        return a or b


class Xor(Gate):
    def compute(self, a, b):
        return a != b


class Bus:
    def __init__(self, wires):
        self.wires = wires

    def write(self, number):
        for place, wire in enumerate(self.wires):
            wire.set(bool(number >> place & 1))

    def read(self):
        return sum(wire.level << place for place, wire in enumerate(self.wires))


def adder(left, right):
    carry, sums = Wire(), []
    for a, b in zip(left.wires, right.wires):
        half = Xor(a, b).out
        sums.append(Xor(half, carry).out)
        carry = Or(And(a, b).out, And(half, carry).out).out
    return Bus(sums)


left, right = Bus([Wire() for _ in range(16)]), Bus([Wire() for _ in range(16)])
total, check = adder(left, right), 0
for step in range(700_000):
    left.write(step * 40503)
    right.write(check)
    check = total.read()
print(check)
