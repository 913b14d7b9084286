import cmath
from fractions import Fraction

print(cmath.log(0, 2), cmath.log(0, 1j), cmath.polar(complex(1e308, 1e-308)), format(Fraction(1, 3), "0>10.2f"))
for code in "cmath.phase(complex(1e308, 1e-308))", "cmath.log(0, 1)", "format(Fraction(1, 3), 'x>+010.2f')":
    try:
        print(eval(code))
    except (ValueError, OverflowError) as error:
        print(type(error).__name__, error)
