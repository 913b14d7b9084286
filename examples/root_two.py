"""Work out a million decimals of the square root of two, and see how evenly they fall."""

from collections import Counter
from math import isqrt

decimals = str(isqrt(2 * 10**2_000_000))[1:]
print(f"1.{decimals[:30]}...{decimals[-30:]}")
for digit, count in sorted(Counter(decimals).items()):
    print(f"{digit} {count:8,}")
