# Compiled code follows the shape that a tree has now, and the tree then changes.
class Number:
    def __init__(self, number):
        self.number = number

    def value(self, x):
        return self.number


class Input:
    def value(self, x):
        return x


class Sum:
    def __init__(self, left, right):
        self.left, self.right = left, right

    def value(self, x):
        return self.left.value(x) + self.right.value(x)


class Quotient(Sum):
    def value(self, x):
        return self.left.value(x) // self.right.value(x)


def chain(depth):
    return Input() if depth == 0 else Sum(Quotient(chain(depth - 1), Number(depth % 2 + 1)), Number(depth))


def total(tree, change):
    result = 0
    for x in range(1, 4000):
        result += tree.value(x)
        if x % 1000 == 0:
            change(tree, x)
    return result


def loop_back(tree, x):
    tree.left.left = tree


changes = [
    lambda tree, x: None,
    lambda tree, x: setattr(tree.left, "left", chain(x // 1000)),
    lambda tree, x: setattr(tree.left, "__class__", Sum),
    lambda tree, x: vars(tree.left.left).update(right=Input()),
    lambda tree, x: setattr(tree.left.left.left, "right", Number(0)),
    lambda tree, x: setattr(tree.left.left, "right", None),
    lambda tree, x: delattr(tree.left.left, "left"),
    loop_back,
]
for change in changes:
    # Each gets code of its own, which has not been misled yet.
    walk = type(total)(total.__code__.replace(), globals())
    try:
        print(walk(chain(14), change))
    except (ArithmeticError, AttributeError, RecursionError) as error:
        print(type(error).__name__, error)
