"""A product with a reciprocal gives the quotient, right up to the largest int of the pool."""

TOP = 2**62 - 1
for divisor in (3, 7, 10, 1000, 2**31 - 1, 2**32 + 1, 10**9 + 7, 2**61 - 1, 2**61 + 1, TOP - 2, TOP):
    split = eval(f"lambda n: (n // {divisor}, n % {divisor})")
    last_multiple = TOP - TOP % divisor
    edges = [0, 1, divisor - 1, divisor, last_multiple - 1, last_multiple, TOP]
    numbers = [n * 0x9E3779B97F4A7C15 % TOP >> n % 62 for n in range(1000)] + edges
    expected = [divmod(n, divisor) for n in numbers]
    print(divisor, all([split(n) for n in numbers] == expected for _ in range(70)))
