import random

random.seed(1)
digest = 0
for round in range(400):
    top = random.choice([10, 100, 10**4, 2**70])
    make = random.choice([lambda: random.randrange(-3, top), lambda: (random.randrange(9), random.randrange(top) / 2)])
    a, b = ({make() for _ in range(random.randrange(60))} for _ in "ab")
    for step in range(30):
        other = random.choice([b, frozenset(b), list(b), dict.fromkeys(b), dict.fromkeys(b).keys()])
        match random.randrange(12):
            case 0: a.add(make())
            case 1: [a.discard(x) for x in list(a)[::3]]
            case 2: a and a.pop()
            case 3: a.update(other)
            case 4: a.difference_update(other)
            case 5: a.symmetric_difference_update(other)
            case 6: a, b = a.union(other), a
            case 7: b = a.intersection(other)
            case 8: b = a.difference(other)
            case 9: b = a.symmetric_difference(other)
            case 10: b = {make() for _ in range(random.randrange(200))}
            case 11: a, b = a.copy(), dict.fromkeys(a).keys() & b
        digest = hash((digest, *a, *b, frozenset(a)))
    if round % 40 == 0:
        print(digest)
