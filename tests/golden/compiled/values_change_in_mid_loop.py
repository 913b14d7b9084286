def total(items, start):
    for item in items:
        start = start * 3 % 1000003 + item
    return start


ints = list(range(20_000))
for odd_one in [1, 2**62, -(2**70), 0.5, True, 1e-300]:
    print(total(ints + [odd_one] + ints, 1))


def doubling(n):
    x = 1
    for turn in range(n):
        x = x + x if turn > n - 70 else (x + turn) & 1023
    return x


print(doubling(30_000))
try:
    total(ints + [None], 1)
except TypeError as error:
    print(error)
