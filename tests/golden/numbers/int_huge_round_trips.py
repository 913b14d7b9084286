import math
import sys

sys.set_int_max_str_digits(0)
a, b = 3**200_000, 7**60_000 + 1
text = str(a)
print(len(text), text[:20], text[-20:], int(text) == a)
print(divmod(a * b + 5, b) == (a, 5), math.isqrt(a) == 3**100_000, math.gcd(a * 11, 3**150_000 * b * 13) % 10**9)
print(math.factorial(20_000) % (2**61 - 1), math.comb(30_000, 12_345) % (2**61 - 1))
