import math
import random

random.seed(3)
numbers = [random.uniform(-9, 9) * 10.0 ** random.randint(-30, 30) for _ in range(30_000)]
print(sum(x**2 != math.pow(x, 2.0) for x in numbers))
print([x**2 for x in (0.0, -0.0, 1e-170, 1.5, math.inf, math.nan)])
