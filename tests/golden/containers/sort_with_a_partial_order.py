import random
from functools import cmp_to_key

random.seed(3)
coin = cmp_to_key(lambda a, b: random.choice([-1, 0, 1]))
for size in 3, 5, 10, 40:
    print(sorted(range(size), key=coin))
print(sorted([3.0, float("nan"), 1.0, 2.0]))
print(sorted(sorted(range(5000), key=coin)) == list(range(5000)))
