# An editor whose commands are objects that can be undone, done again and grouped.
class Dice:
    def __init__(self, seed):
        self.seed = seed

    def below(self, limit):
        self.seed = self.seed * 48271 % 2147483647
        return self.seed % limit


class Buffer:
    def __init__(self, text):
        self.before, self.after = list(text), []

    def __len__(self):
        return len(self.before) + len(self.after)

    def move(self, steps):
        source, target = (self.after, self.before) if steps > 0 else (self.before, self.after)
        moved = min(abs(steps), len(source))
        for _ in range(moved):
            target.append(source.pop())
        return moved if steps > 0 else -moved

    def insert(self, letter):
        self.before.append(letter)

    def erase(self):
        return self.before.pop() if self.before else None

    def text(self):
        return "".join(self.before) + "".join(reversed(self.after))


class Type:
    def __init__(self, letter):
        self.letter = letter

    def do(self, buffer):
        buffer.insert(self.letter)

    def undo(self, buffer):
        buffer.erase()


class Erase:
    def do(self, buffer):
        self.letter = buffer.erase()

    def undo(self, buffer):
        if self.letter is not None:
            buffer.insert(self.letter)


class Move:
    def __init__(self, steps):
        self.steps, self.moved = steps, 0

    def do(self, buffer):
        self.moved = buffer.move(self.steps)

    def undo(self, buffer):
        buffer.move(-self.moved)


class Macro:
    def __init__(self, *commands):
        self.commands = commands

    def do(self, buffer):
        for command in self.commands:
            command.do(buffer)

    def undo(self, buffer):
        for command in reversed(self.commands):
            command.undo(buffer)


class Editor:
    def __init__(self, text):
        self.buffer, self.done, self.undone = Buffer(text), [], []

    def run(self, command):
        command.do(self.buffer)
        self.done.append(command)
        self.undone.clear()

    def undo(self):
        if self.done:
            self.undone.append(self.done.pop())
            self.undone[-1].undo(self.buffer)

    def redo(self):
        if self.undone:
            self.done.append(self.undone.pop())
            self.done[-1].do(self.buffer)


def keystroke(dice):
    roll = dice.below(8)
    if roll < 4:
        return Type("etaoin "[dice.below(7)])
    if roll < 5:
        return Erase()
    return Move(dice.below(9) - 4) if roll < 7 else Macro(Erase(), keystroke(dice), Move(1))


dice = Dice(13)
total = 0
for _ in range(64_000):
    editor = Editor("once upon a time")
    for _ in range(500):
        roll = dice.below(10)
        if roll < 7:
            editor.run(keystroke(dice))
        elif roll < 9:
            editor.undo()
        else:
            editor.redo()
    total += len(editor.buffer) + editor.buffer.text().count("t")
print(total)
