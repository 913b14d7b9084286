import collections
import itertools

Pair = collections.namedtuple("Pair", "x y")


class Anything(tuple):
    def __eq__(self, other):
        return True


class Word(str):
    pass


nan = float("nan")
values = [
    0, 1, True, 1.0, -0.0, 2**53 + 1, 2.0**53, 2**70, 2.0**70, 1e300, nan, float("nan"), 1 + 0j, None, ..., object(), int,
    "a", Word("a"), b"a", bytearray(b"a"), (1, 2), Pair(1.0, 2), [1, 2], [1.0, 2], [nan], ([nan],), [[[[[1]]]]], [[[[[1.0]]]]],
    Anything(), {1}, frozenset([1]),
]  # fmt: skip
queue = collections.deque(values[9:])
queue.extendleft(reversed(values[:9]))
print([(values.index(value), values.count(value)) for value in values])
print([(queue.index(value), queue.count(value)) for value in values])

# A hash that has been kept belongs to its tuple alone.
for size in 17, 40:
    print([hash(tuple(range(start, start + size))) for start in range(3)])
nested = ()
for number in range(50):
    nested = (number, nested)
    assert hash(nested) == hash(nested) == hash(eval(repr(nested)))
print(hash(nested), list(map(hash, itertools.islice(itertools.permutations(range(20)), 3))), hash(slice(1, 2, 3)))
print(list(map(sum, itertools.product((1, 2), (10, 20), (100,)))), list(itertools.combinations("abc", 2)))
for size in range(6):
    for length in None, 0, 1, size - 1 if size else 3, size + 1:
        kept = list(itertools.permutations(range(size), length))
        assert list(map(list, itertools.permutations(range(size), length))) == list(map(list, kept))
        print(len(kept), hash(tuple(kept)), end="; ")
    print()
