# Visitors walk a tree of shapes, to move them and to find their bounds and area.
class Box:
    def __init__(self, left, top, right, bottom):
        self.left, self.top, self.right, self.bottom = left, top, right, bottom

    def union(self, other):
        return Box(
            min(self.left, other.left),
            min(self.top, other.top),
            max(self.right, other.right),
            max(self.bottom, other.bottom),
        )

    def shifted(self, x, y):
        return Box(self.left + x, self.top + y, self.right + x, self.bottom + y)

    def area(self):
        return (self.right - self.left) * (self.bottom - self.top)


class Circle:
    def __init__(self, radius):
        self.radius = radius

    def accept(self, visitor):
        return visitor.visit_circle(self)


class Rectangle:
    def __init__(self, width, height):
        self.width, self.height = width, height

    def accept(self, visitor):
        return visitor.visit_rectangle(self)


class Placed:
    def __init__(self, child, x, y):
        self.child, self.x, self.y = child, x, y

    def accept(self, visitor):
        return visitor.visit_placed(self)


class Group:
    def __init__(self, children):
        self.children = children

    def accept(self, visitor):
        return visitor.visit_group(self)


class Bounds:
    def visit_circle(self, circle):
        return Box(-circle.radius, -circle.radius, circle.radius, circle.radius)

    def visit_rectangle(self, rectangle):
        return Box(0, 0, rectangle.width, rectangle.height)

    def visit_placed(self, placed):
        return placed.child.accept(self).shifted(placed.x, placed.y)

    def visit_group(self, group):
        box = Box(0, 0, 0, 0)
        for child in group.children:
            box = box.union(child.accept(self))
        return box


class Ink:
    def visit_circle(self, circle):
        return 3 * circle.radius * circle.radius

    def visit_rectangle(self, rectangle):
        return rectangle.width * rectangle.height

    def visit_placed(self, placed):
        return placed.child.accept(self)

    def visit_group(self, group):
        return sum(child.accept(self) for child in group.children)


class Drift(Ink):
    def visit_placed(self, placed):
        placed.x, placed.y = (placed.y + 3) % 97, (placed.x * 5 + 1) % 89
        return super().visit_placed(placed)


def scene(depth, seed):
    if depth == 0:
        return Circle(seed % 9 + 1) if seed % 3 else Rectangle(seed % 11 + 1, seed % 7 + 1)
    return Group([Placed(scene(depth - 1, seed * 5 + k), seed % 50, k * 9) for k in range(2 + seed % 3)])


root = scene(5, 1)
total = 0
for _ in range(53_000):
    total += root.accept(Drift()) + root.accept(Bounds()).area() - root.accept(Ink())
print(total)
