# Tables keep CPython's order through unions, removals and keys that share a hash.
import random

pick = random.Random(3).choice
KEYS = [-1, -2, 2**61, 1, 1.0, *range(0, 4000, 64), *[(a, b) for a in (-2, -1, 0) for b in range(4)]]


def digest(items):
    return sum((place + 1) * KEYS.index(item) for place, item in enumerate(items))


for size in (0, 1, 4, 5, 9, 30):
    total = 0
    for _ in range(60):
        first, second = [pick(KEYS) for _ in range(size)], [pick(KEYS) for _ in range(pick((1, 3, 20)))]
        left, right = set(first), set(second)
        total += digest(left | right) + digest(dict.fromkeys(first * 9)) + sum(key in left for key in KEYS)
        left.discard(pick(KEYS))
        left.update(second)
        total += digest(left) + digest(right | left)
    print(size, total)

table = {}
for step in range(3000):
    key, action = pick(KEYS), pick("aaarrp")
    if action == "a":
        table[key] = step
    elif action == "r":
        table.pop(key, None)
    elif table:
        table.popitem()
    if step % 500 == 499:
        print(digest(table), sum(table.get(key, 0) for key in KEYS))
