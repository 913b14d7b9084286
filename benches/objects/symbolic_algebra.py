# Derivatives of expression trees, simplified as they are built.
class Expression:
    def __add__(self, other):
        return other if self.equals(0) else self if other.equals(0) else Sum(self, other)

    def __mul__(self, other):
        if self.equals(0) or other.equals(1):
            return self
        return other if other.equals(0) or self.equals(1) else Product(self, other)

    def equals(self, number):
        return False


class Constant(Expression):
    def __init__(self, value):
        self.value = value

    def equals(self, number):
        return self.value == number

    def derivative(self):
        return Constant(0)

    def at(self, x):
        return self.value


class Unknown(Expression):
    def derivative(self):
        return Constant(1)

    def at(self, x):
        return x


class Pair(Expression):
    def __init__(self, left, right):
        self.left, self.right = left, right


class Sum(Pair):
    def derivative(self):
        return self.left.derivative() + self.right.derivative()

    def at(self, x):
        return self.left.at(x) + self.right.at(x)


class Product(Pair):
    def derivative(self):
        return self.left.derivative() * self.right + self.left * self.right.derivative()

    def at(self, x):
        return self.left.at(x) * self.right.at(x) % 1000003


total, x = 0, Unknown()
for turn in range(8000):
    polynomial = Constant(2)
    for root in range(7):
        polynomial = polynomial * (x + Constant(root + turn % 3))
    for _ in range(5):
        polynomial = polynomial.derivative()
        total += polynomial.at(turn)
print(total)
