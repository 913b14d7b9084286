import numbers
from fractions import Fraction


def show(*thunks):
    for thunk in thunks:
        try:
            print(repr(thunk()))
        except Exception as error:
            print(f"{type(error).__name__}: {error}")


a, b = Fraction(-7, 6), Fraction(5, 18)
show(
    lambda: (a + b, a - b, a * b, a / b, divmod(a, b), 2 - a, a**-3, 2 ** Fraction(-2), 4 ** Fraction(1, 2)),
    lambda: (a + 0.5, a * 6j, a < -1, Fraction(1, 10) == 0.1, Fraction(1, 2) == 0.5 + 0j),
    lambda: (int(a), round(Fraction(5, 2)), round(a, 2), isinstance(a, numbers.Rational)),
    lambda: Fraction(3.141592653589793).limit_denominator(1000),
    lambda: a / 0,
    lambda: Fraction(1.5, 2),
)
