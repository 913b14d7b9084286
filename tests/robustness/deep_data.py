"""Whatever is done to data nested very deep ends in a result or a RecursionError, and so does freeing it."""

import collections
import copy
import functools
import itertools
import json
import operator
import re
import sys

DEPTH = int(sys.argv[1])


class Box:
    def __init__(self, inner):
        self.inner = inner


def generator(inner):
    yield from inner


def caused(inner):
    error = KeyError(inner)
    error.__context__ = inner if isinstance(inner, KeyError) else None
    return error


WRAPPERS = """
[x]; (x,); {1: x}; frozenset([x]); slice(x); Box(x); lambda: x; collections.deque([x]); collections.OrderedDict(a=x); caused(x)
collections.defaultdict(None, a=x); {1: x}.values(); list[x]; list[x] | None; map(abs, x); filter(None, x); zip(x); enumerate(x)
generator(x); itertools.chain(x); itertools.islice(x, 5); itertools.accumulate(x); itertools.cycle(x); itertools.tee(iter([x]))[0]
itertools.starmap(abs, x); itertools.takewhile(bool, x); itertools.zip_longest(x); itertools.pairwise(x); itertools.groupby(x)
itertools.batched(x, 1); itertools.compress(x, x); itertools.repeat(x); itertools.chain.from_iterable(x); staticmethod(x)
classmethod(x); property(x); type(Box(0).__init__)(x if callable(x) else len, 1); operator.itemgetter(x); x.__eq__
functools.partial(operator.call, x); (x if callable(x) else len).__call__; iter(getattr(x, '__next__', int), 1)
type(int.__dict__)(x if hasattr(x, 'keys') else {}); functools.cmp_to_key(operator.eq)(x); operator.methodcaller('f', x)
"""
USES = """
repr(a); str(a); a == b; a < b; hash(a); a in [b]; next(a); a(); len(a); a[1]; a.nope; isinstance(1, a); issubclass(int, a)
json.dumps(a); copy.deepcopy(a); a.__isabstractmethod__; a.__parameters__; a[int]; a.throw(KeyError); a.close(); a.__get__(1)
"""


def parts(text):
    return [part for line in text.strip().splitlines() for part in line.split("; ")]


def attempt(code, **names):
    if len(sys.argv) > 2:
        print(code, file=sys.stderr)
    try:
        eval(code, globals(), names)
    except Exception:
        pass


for wrapper in parts(WRAPPERS):
    if sys.argv[2:] in ([], [wrapper]):
        wrap = eval("lambda x: " + wrapper)
        a, b = (functools.reduce(lambda x, _: wrap(x), range(DEPTH), (1,)) for _ in "ab")
        for use in parts(USES):
            attempt(use, a=a, b=b)
if sys.argv[2:] in ([], ["text"]):
    for code in [
        "json.loads('[' * DEPTH)",
        "json.loads('{\"a\":' * DEPTH)",
        "re.compile('(' * DEPTH + ')' * DEPTH)",
        "re.compile('(?:' * DEPTH + 'a' + ')*' * DEPTH)",
        "re.match('(a|b)*(?=c)', 'a' * DEPTH)",
        "('{:' * DEPTH + '}' * DEPTH).format(1)",
        "__import__('a.' * DEPTH)",
    ]:
        attempt(code)
print("survived")
