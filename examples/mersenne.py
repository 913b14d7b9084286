"""Find Mersenne primes with the Lucas-Lehmer test. Usage: mersenne.py [LARGEST_EXPONENT]"""

import math
import sys


def is_mersenne_prime(p):
    mersenne, s = 2**p - 1, 4
    for _ in range(p - 2):
        s = (s * s - 2) % mersenne
    return p == 2 or s == 0


for p in range(2, 1 + int(sys.argv[1] if sys.argv[1:] else 2500)):
    if all(p % d for d in range(2, math.isqrt(p) + 1)) and is_mersenne_prime(p):
        print(f"2**{p} - 1 is prime, of length {len(str(2**p - 1))}")
