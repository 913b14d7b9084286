from fractions import Fraction

for n in -1, 2**61 - 1, 2**61, -(2**200), 0.375, -1e-300, 1e300:
    print(hash(n), hash(Fraction(n)), hash(float(n)), hash(complex(n)))
print(hash(float("-inf")), hash(1 + 2j), hash(Fraction(1, 2**61 - 1)))
