# Lays out a tree of boxes at many widths, and walks it with visitors.
class Size:
    def __init__(self, width, height):
        self.width, self.height = width, height

    def beside(self, other):
        return Size(self.width + other.width, max(self.height, other.height))

    def above(self, other):
        return Size(max(self.width, other.width), self.height + other.height)


class Box:
    size = None

    def lay_out(self, width):
        self.size = self.measure(width)
        return self.size


class Label(Box):
    def __init__(self, letters):
        self.letters = letters

    def measure(self, width):
        per_line = max(1, width // 7)
        return Size(7 * min(per_line, self.letters), 12 * -(-self.letters // per_line))

    def accept(self, visitor):
        visitor.visit_label(self)


class Padding(Box):
    def __init__(self, margin, child):
        self.margin, self.child = margin, child

    def measure(self, width):
        inner = self.child.lay_out(width - 2 * self.margin)
        return Size(inner.width + 2 * self.margin, inner.height + 2 * self.margin)

    def accept(self, visitor):
        self.child.accept(visitor)


class Group(Box):
    def __init__(self, children):
        self.children = children

    def accept(self, visitor):
        visitor.visit_group(self)
        for child in self.children:
            child.accept(visitor)


class Row(Group):
    def measure(self, width):
        total = Size(0, 0)
        for child in self.children:
            total = total.beside(child.lay_out(width // len(self.children)))
        return total


class Column(Group):
    def measure(self, width):
        total = Size(0, 0)
        for child in self.children:
            total = total.above(child.lay_out(width))
        return total


class Ink:
    def __init__(self):
        self.area = 0

    def visit_label(self, label):
        self.area += label.size.width * label.size.height

    def visit_group(self, group):
        self.area += 2 * (group.size.width + group.size.height)


def page(depth, seed):
    if depth == 0:
        return Label(5 + seed * 37 % 90)
    children = [page(depth - 1, seed * 5 + index) for index in range(2 + seed % 3)]
    group = Row(children) if depth % 2 else Column(children)
    return Padding(2, group) if seed % 2 else group


root, ink, height = page(5, 1), Ink(), 0
for turn in range(160_000):
    height += root.lay_out(900 + turn % 700).height
    root.accept(ink)
print(height, ink.area)
