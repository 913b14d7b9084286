# An editor's buffer as an immutable rope, with commands that can be undone.
class Leaf:
    depth = 0

    def __init__(self, text):
        self.text, self.size = text, len(text)

    def at(self, index):
        return self.text[index]

    def split(self, index):
        return Leaf(self.text[:index]), Leaf(self.text[index:])

    def gather(self, pieces):
        pieces.append(self.text)


class Branch:
    def __init__(self, left, right):
        self.left, self.right = left, right
        self.size, self.depth = left.size + right.size, 1 + max(left.depth, right.depth)

    def at(self, index):
        return self.left.at(index) if index < self.left.size else self.right.at(index - self.left.size)

    def split(self, index):
        if index < self.left.size:
            before, after = self.left.split(index)
            return before, join(after, self.right)
        before, after = self.right.split(index - self.left.size)
        return join(self.left, before), after

    def gather(self, pieces):
        self.left.gather(pieces)
        self.right.gather(pieces)


def join(left, right):
    return right if left.size == 0 else left if right.size == 0 else Branch(left, right)


def balanced(text):
    middle = len(text) // 2
    return Leaf(text) if len(text) <= 64 else Branch(balanced(text[:middle]), balanced(text[middle:]))


class Insert:
    def __init__(self, index, text):
        self.index, self.text = index, text

    def apply(self, rope):
        before, after = rope.split(self.index)
        return join(join(before, Leaf(self.text)), after)


class Erase:
    def __init__(self, index, count):
        self.index, self.count = index, count

    def apply(self, rope):
        before, rest = rope.split(self.index)
        return join(before, rest.split(self.count)[1])


class Editor:
    def __init__(self, text):
        self.rope, self.history = balanced(text), []

    def perform(self, command):
        self.history.append(self.rope)
        self.rope = command.apply(self.rope)
        if self.rope.depth > 24:
            pieces = []
            self.rope.gather(pieces)
            self.rope, self.history = balanced("".join(pieces)), []

    def undo(self):
        if self.history:
            self.rope = self.history.pop()


editor, seed, check = Editor("the quick brown fox " * 200), 1, 0
for turn in range(1_600_000):
    seed = seed * 48271 % 2147483647
    index = seed % (editor.rope.size - 8)
    if seed % 7 == 0:
        editor.undo()
    else:
        editor.perform(Insert(index, "word ") if editor.rope.size < 4000 else Erase(index, 5))
    check = (check * 31 + ord(editor.rope.at(index // 2))) % 1000003
print(editor.rope.size, check)
