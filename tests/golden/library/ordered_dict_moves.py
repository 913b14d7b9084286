import copy
import random
from collections import OrderedDict

random.seed(4)
for size in 3, 12, 200:
    ordered, digest = OrderedDict(), 0
    for step in range(3000):
        key = random.randrange(size) * 64
        match random.randrange(6):
            case 0 | 1 if key in ordered: ordered.move_to_end(key, last=random.random() < 0.5)
            case 2 if ordered: digest += ordered.popitem(last=random.random() < 0.5)[1]
            case 3: ordered.pop(key, None)
            case _: ordered[key] = step
        assert all(key in ordered for key in ordered) and list(reversed(ordered)) == list(dict(ordered))[::-1]
        digest = hash((digest, *ordered.items()))
    print(digest)
pair = OrderedDict(a=1, b=2)
print(pair, pair.items(), pair == OrderedDict(b=2, a=1), pair == dict(b=2, a=1), {"c": 3} | pair, copy.deepcopy(pair))
