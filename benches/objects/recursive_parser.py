# A scanner, a recursive-descent parser and two visitors for arithmetic.
from enum import Enum


class Kind(Enum):
    NUMBER = 1
    SYMBOL = 2
    END = 3


class Token:
    def __init__(self, kind, text):
        self.kind, self.text = kind, text


class Scanner:
    def __init__(self, source):
        self.source, self.position = source, 0

    def peek(self):
        return self.source[self.position] if self.position < len(self.source) else ""

    def scan(self):
        while self.peek() == " ":
            self.position += 1
        start = self.position
        if not self.peek():
            return Token(Kind.END, "")
        while self.peek().isdigit():
            self.position += 1
        if start < self.position:
            return Token(Kind.NUMBER, self.source[start : self.position])
        self.position += 1
        return Token(Kind.SYMBOL, self.source[start])


class Literal:
    def __init__(self, value):
        self.value = value

    def accept(self, visitor):
        return visitor.visit_literal(self)


class Operation:
    def __init__(self, symbol, left, right):
        self.symbol, self.left, self.right = symbol, left, right

    def accept(self, visitor):
        return visitor.visit_operation(self)


class Parser:
    def __init__(self, source):
        self.scanner = Scanner(source)
        self.token = self.scanner.scan()

    def advance(self):
        token, self.token = self.token, self.scanner.scan()
        return token

    def is_at(self, *symbols):
        return self.token.kind is Kind.SYMBOL and self.token.text in symbols

    def chain(self, operand, *symbols):
        tree = operand()
        while self.is_at(*symbols):
            tree = Operation(self.advance().text, tree, operand())
        return tree

    def sum(self):
        return self.chain(self.product, "+", "-")

    def product(self):
        return self.chain(self.atom, "*")

    def atom(self):
        if self.token.kind is Kind.NUMBER:
            return Literal(int(self.advance().text))
        self.advance()
        tree = self.sum()
        self.advance()
        return tree


class Evaluator:
    def visit_literal(self, node):
        return node.value

    def visit_operation(self, node):
        a, b = node.left.accept(self), node.right.accept(self)
        return (a + b if node.symbol == "+" else a - b if node.symbol == "-" else a * b) % 9973


class Depth:
    def visit_literal(self, node):
        return 1

    def visit_operation(self, node):
        return 1 + max(node.left.accept(self), node.right.accept(self))


def text(depth, seed):
    if depth == 0:
        return str(seed % 997)
    return f"({text(depth - 1, seed * 3 + 1)} {'+-*'[seed % 3]} {text(depth - 1 - seed % 2 * (depth > 1), seed + 5)})"


sources, total = [text(8, seed) for seed in range(20)], 0
for _ in range(2200):
    for source in sources:
        tree = Parser(source).sum()
        total += tree.accept(Evaluator()) + tree.accept(Depth())
print(total)
