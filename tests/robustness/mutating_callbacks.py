"""A callback that empties, grows or frees what is being worked on gets a result or an exception."""

import collections
import gc
import heapq
import itertools
import json

MISCHIEF = [
    "for c in x, y: c.clear()",
    "for c in x, y: c.__init__(make(range(100, 140)))",
    "x.pop(next(iter(x))) if isinstance(x, dict) else x.pop()",
    "x.clear(); y.clear(); self.__class__ = Other; self.__dict__ = {}; gc.collect()",
    "for name in HOOKS: delattr(type(self), name)",
    "type(self).__bases__ = (Other,); gc.collect()",
]
WORK = """
x == y; x < y; k in x; repr(x); x.sort(); sorted(x, key=str); x.index(k); x.count(k); x.remove(k); x[k]; x[k:k]; x * k
x.__setitem__(k, k); x.__delitem__(k); x.__setitem__(slice(k, k), y); x.insert(k, k); x.pop(k); x.setdefault(k); x.update(y)
x | y; x & y; x - y; x ^ y; x.__ixor__(y); x.__iand__(y); x.items() ^ y.items(); x.copy(); max(x); sum(x); all(x); bytes(x)
hash(tuple(x)); set(x); {**x, **y}; [v == k for v in x]; x.clear(); heapq.heapify(x); heapq.heappop(x); x.move_to_end(k)
json.dumps(x, default=repr); list(itertools.groupby(x)); k + k; k.missing; collections.Counter(x); x.rotate(k)
"""
HOOKS = [f"__{name}__" for name in "eq lt gt hash repr index bool add radd getattr del".split()]
ordered = collections.OrderedDict.fromkeys
MAKERS = [list, set, collections.deque, ordered, lambda items: {item: item for item in items}]


class Base:
    pass


class Other:
    pass


def attempt(make, mischief, work, fuse):
    def hook(self, *_args, name):
        nonlocal fuse
        if (fuse := fuse - 1) == 0:
            exec(mischief, globals(), space | {"self": self})
        return "k" if name == "__repr__" else fuse % 2 if name in ("__lt__", "__gt__") else name != "__eq__" or armed

    delay, fuse, armed = fuse, -1, False
    kind = type("Kind", (Base,), {name: lambda *args, name=name: hook(*args, name=name) for name in HOOKS})
    space = {"make": make, "k": kind(), **{name: make(kind() for _ in range(9)) for name in "xy"}}
    del kind
    fuse, armed = delay, delay % 2 == 1
    try:
        eval(work, globals(), space)
    except Exception:
        pass
    fuse = -1


for work in WORK.strip().replace("\n", "; ").split("; "):
    for make, mischief, fuse in itertools.product(MAKERS, MISCHIEF, (1, 4)):
        attempt(make, mischief, work, fuse)
print("survived")
