# Patterns as objects, matched against text by passing continuations.
class Pattern:
    def __or__(self, other):
        return Either(self, other)

    def __add__(self, other):
        return Then(self, other)


class OneOf(Pattern):
    def __init__(self, letters):
        self.letters = letters

    def match(self, text, at, go_on):
        return at < len(text) and text[at] in self.letters and go_on(at + 1)


class Either(Pattern):
    def __init__(self, first, second):
        self.first, self.second = first, second

    def match(self, text, at, go_on):
        return self.first.match(text, at, go_on) or self.second.match(text, at, go_on)


class Then(Pattern):
    def __init__(self, first, second):
        self.first, self.second = first, second

    def match(self, text, at, go_on):
        return self.first.match(text, at, lambda middle: self.second.match(text, middle, go_on))


class Many(Pattern):
    def __init__(self, item):
        self.item = item

    def match(self, text, at, go_on):
        return self.item.match(text, at, lambda later: self.match(text, later, go_on)) or go_on(at)


a, b, c = OneOf("a"), OneOf("b"), OneOf("cd")
pattern = Many(a | b + c | b) + a + Many(c | a + b) + b
texts = ["".join("abacabdb"[(k * k + j * j * k + j) % 8] for j in range(6 + k % 20)) for k in range(300)]
found = 0
for _ in range(8000):
    for text in texts:
        found += pattern.match(text, 0, lambda end: end == len(text))
print(found)
