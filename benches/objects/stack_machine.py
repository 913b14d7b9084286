# A virtual machine whose instructions are command objects and whose values are boxed.
class Integer:
    def __init__(self, value):
        self.value = value

    def add(self, other):
        return Integer(self.value + other.value)

    def remainder(self, other):
        return Integer(self.value % other.value)

    def less(self, other):
        return Integer(int(self.value < other.value))


class Machine:
    def __init__(self, program):
        self.program, self.counter, self.stack, self.slots = program, 0, [], [Integer(0)] * 4

    def push(self, value):
        self.stack.append(value)

    def pop(self):
        return self.stack.pop()

    def run(self):
        while self.counter < len(self.program):
            self.counter += 1
            self.program[self.counter - 1].execute(self)


class Instruction:
    def __init__(self, operand=None):
        self.operand = operand


class Push(Instruction):
    def execute(self, machine):
        machine.push(Integer(self.operand))


class Load(Instruction):
    def execute(self, machine):
        machine.push(machine.slots[self.operand])


class Store(Instruction):
    def execute(self, machine):
        machine.slots[self.operand] = machine.pop()


class Apply(Instruction):
    def execute(self, machine):
        right = machine.pop()
        machine.push(self.operand(machine.pop(), right))


class JumpIf(Instruction):
    def execute(self, machine):
        if machine.pop().value:
            machine.counter = self.operand


mix = [Load(1), Load(0), Apply(Integer.add), Push(9973), Apply(Integer.remainder), Store(1)]
count = [Load(0), Push(1), Apply(Integer.add), Store(0), Load(0), Push(10_000_000), Apply(Integer.less), JumpIf(0)]
machine = Machine(mix + count)
machine.run()
print(machine.slots[1].value)
