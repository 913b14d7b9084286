"""Usage: int_fractions.py int|gmp DIGITS... As int_ops.py, for `Decimal`, and for `Fraction` or gmpy2's `mpq`.

A size is the precision of the context, or the length of each numerator and denominator.
"""

import decimal
import fractions
import math
import random
import sys
import time
import zlib
from collections.abc import Callable, Iterator
from typing import Any

type Case = tuple[str, Callable[[], object]]


def best_seconds(operation: Callable[[], object]) -> float:
    repeats, best, spent = 1, math.inf, 0.0
    while spent < 0.1:
        start = time.perf_counter()
        for _ in range(repeats):
            operation()
        took = time.perf_counter() - start
        best, spent = min(best, took / repeats), spent + took
        if took < 0.01:
            repeats *= 2
    return best


def decimal_cases(digits: int) -> Iterator[Case]:
    decimal.setcontext(decimal.Context(prec=digits, Emin=decimal.MIN_EMIN, Emax=decimal.MAX_EMAX))
    text, other = ("7." + "".join(random.choices("0123456789", k=digits - 1)) for _ in range(2))
    a, b, cent = decimal.Decimal(text), decimal.Decimal(other), decimal.Decimal("0.01")
    yield "add", lambda: a + b
    yield "subtract", lambda: a - b
    yield "multiply", lambda: a * b
    yield "divide", lambda: a / b
    yield "divide-by-7", lambda: a / 7
    yield "sqrt", lambda: a.sqrt()
    yield "quantize", lambda: a.quantize(cent)
    yield "str", lambda: str(a)
    yield "parse", lambda: decimal.Decimal(text)


def fraction_cases(digits: int, fraction: Callable[[int, int], Any]) -> Iterator[Case]:
    bits = int(digits * math.log2(10))
    p, q, r, s = (random.getrandbits(bits) | 1 << (bits - 1) for _ in range(4))
    a, b, third = fraction(p, q), fraction(r, s), fraction(1, 3)
    yield "make", lambda: fraction(p, q)
    yield "add", lambda: a + b
    yield "add-a-third", lambda: a + third
    yield "multiply", lambda: a * b
    yield "divide", lambda: a / b
    yield "compare", lambda: a < b


sys.set_int_max_str_digits(0)
fraction = __import__("gmpy2").mpq if sys.argv[1] == "gmp" else fractions.Fraction
for digits in map(int, sys.argv[2:]):
    random.seed(digits)
    for family, cases in [("Decimal", decimal_cases(digits)), ("Fraction", fraction_cases(digits, fraction))]:
        for name, operation in cases:
            print(f"{family}:{name}", digits, best_seconds(operation) * 1e6, zlib.crc32(str(operation()).encode()))
