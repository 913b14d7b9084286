"""Estimate the spectral norm of an infinite matrix by the power method."""

from math import sqrt


def entry(i, j):
    return 1.0 / ((i + j) * (i + j + 1) // 2 + i + 1)


def times(vector, transposed):
    return [sum((entry(j, i) if transposed else entry(i, j)) * x for j, x in enumerate(vector)) for i in range(len(vector))]


u = [1.0] * 350
for _ in range(10):
    v = times(times(u, False), True)
    u = times(times(v, False), True)
print(f"{sqrt(sum(a * b for a, b in zip(u, v)) / sum(b * b for b in v)):.9f}")
