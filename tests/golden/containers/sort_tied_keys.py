# Keys that agree in their first bytes or columns are still put in order, and equal ones keep theirs.
import random


class Boxed:
    def __init__(self, key):
        self.key = key

    def __lt__(self, other):
        return self.key < other.key


random.seed(5)
pick = random.choice


def text():
    return pick(["", "a", "prefix/", "a long shared prefix/"]) + "".join(pick("\0aé") for _ in range(pick([0, 1, 2, 9])))


makers = {
    "text": text,
    "huge ints": lambda: 10**30 + pick(range(40)),
    "records": lambda: (text(), pick(range(3)), text(), pick([0.0, -0.0, 1.5])),
    "packed": lambda: (pick(range(3)), 1 << pick([1, 60]), text(), pick(range(3))),
    "ragged": lambda: (pick("ab"), text(), text(), pick(range(3)))[: pick(range(5))],
    "nested": lambda: ((pick("ab"), text()), text()),
}
for name, make in makers.items():
    for size in (6, 40, 1500):
        keys = [max((make() for _ in range(30)), key=lambda key: len(repr(key).split(",")))]
        keys += [make() for _ in range(size)]
        for reverse in (False, True):
            quick = sorted(range(len(keys)), key=keys.__getitem__, reverse=reverse)
            assert quick == sorted(range(len(keys)), key=lambda at: Boxed(keys[at]), reverse=reverse)
    print(name, quick[:6])
