"""Solve Pell's equation by continued fractions, and add up Bernoulli numbers."""

from fractions import Fraction
from math import isqrt


def smallest_solution(d):
    root = isqrt(d)
    offset, divisor, term = 0, 1, root
    x, previous_x, y, previous_y = root, 1, 1, 0
    while x * x - d * y * y != 1:
        offset = divisor * term - offset
        divisor = (d - offset * offset) // divisor
        term = (root + offset) // divisor
        x, previous_x = term * x + previous_x, x
        y, previous_y = term * y + previous_y, y
    return x


def bernoulli(count):
    row = []
    for m in range(count):
        row.append(Fraction(1, m + 1))
        for j in range(m, 0, -1):
            row[j - 1] = j * (row[j - 1] - row[j])
        yield row[0]


x, d = max((smallest_solution(d), d) for d in range(2, 20_000) if isqrt(d) ** 2 != d)
print("hardest:", d, "with", len(str(x)), "digits")
print("denominator:", sum(bernoulli(330)).denominator % 10**12)
