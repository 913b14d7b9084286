import random
from functools import cmp_to_key

random.seed(2)
pick = random.randrange
kinds = {
    "ints": lambda: pick(-50, 50),
    "wide ints": lambda: pick(-(2**62), 2**62),
    "big ints": lambda: (pick(-1, 2) << random.choice([0, 62, 70, 2000])) + pick(-2, 2),
    "rows": lambda: [pick(3), pick(3) << random.choice([0, 64])],
    "mixed numbers": lambda: random.choice([pick(9), pick(9) / 2, 2**70, True]),
    "floats": lambda: random.choice([0.0, -0.0, float("inf"), pick(-9, 9) / 3]),
    "strs": lambda: "prefix--"[: pick(9)] + "".join(random.choices("a\0é", k=pick(4))),
    "pairs": lambda: (pick(-3, 3), pick(5)),
    "wide pairs": lambda: (pick(-1, 2) * 2**61, pick(-1, 2) * 2**61, pick(3)),
    "records": lambda: (pick(3), str(pick(20)), pick(3) / 2),
    "nested": lambda: (pick(2), (pick(2), (pick(2), (pick(2), (pick(2),))))),
    "ragged": lambda: tuple(pick(-1, 2) for _ in range(pick(4))),
}
for name, make in kinds.items():
    digest = 0
    for size in 0, 1, 2, 7, 33, 64, 300, 2000:
        keys = [make() for _ in range(size)]
        for keys in keys, sorted(keys) + keys[:3], sorted(keys[::2]) + sorted(keys[1::2]), sorted(keys)[::-1]:
            for reverse in False, True:
                order = sorted(range(len(keys)), key=keys.__getitem__, reverse=reverse)
                by_comparison = cmp_to_key(lambda a, b: (keys[a] > keys[b]) - (keys[a] < keys[b]))
                assert order == sorted(range(len(keys)), key=by_comparison, reverse=reverse)
                assert repr(sorted(keys, reverse=reverse)) == repr([keys[i] for i in order])
                digest = hash((digest, *order))
    print(name, digest)
