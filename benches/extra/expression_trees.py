"""Parse arithmetic into trees of classes, and evaluate them at many points."""


class Number:
    def __init__(self, value):
        self.value = value

    def evaluate(self, variables):
        return self.value


class Variable:
    def __init__(self, name):
        self.name = name

    def evaluate(self, variables):
        return variables[self.name]


class Operation:
    def __init__(self, symbol, left, right):
        self.symbol, self.left, self.right = symbol, left, right

    def evaluate(self, variables):
        a, b = self.left.evaluate(variables), self.right.evaluate(variables)
        match self.symbol:
            case "+":
                return a + b
            case "-":
                return a - b
            case _:
                return a * b % 10007


def parse(tokens, levels=("+-", "*")):
    if not levels:
        token = tokens.pop()
        if token == "(":
            inner = parse(tokens)
            tokens.pop()
            return inner
        return Number(int(token)) if token.isdigit() else Variable(token)
    tree = parse(tokens, levels[1:])
    while tokens and tokens[-1] in levels[0]:
        tree = Operation(tokens.pop(), tree, parse(tokens, levels[1:]))
    return tree


TEXT = "( x + 3 ) * ( y - x * 7 ) + x * x * y - ( 11 + y ) * ( x - ( y + 2 ) * 5 )"
print(sum(parse(TEXT.split()[::-1]).evaluate({"x": x, "y": 1}) for x in range(15_000)))
tree = parse(TEXT.split()[::-1])
print(sum(tree.evaluate({"x": x, "y": y}) for x in range(450) for y in range(450)))
