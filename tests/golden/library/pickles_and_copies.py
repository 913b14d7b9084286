import array, collections, copy, datetime, decimal, fractions, functools, io, marshal, operator, pathlib, pickle, random, re, zlib


class Slotted:
    __slots__ = ("a", "__b", "__dict__")

    def __init__(self):
        self.a, self.__b, self.c = 1, 2, 3

    def __repr__(self):
        return f"Slotted({self.a}, {self.__b}, {self.c})"

    def __getstate__(self):
        return super().__getstate__()


class Row(list):
    pass


class Keyed(int):
    def __new__(cls, *, value):
        return super().__new__(cls, value)

    def __getnewargs_ex__(self):
        return (), {"value": int(self)}


@functools.cache
def remembered():
    pass


Point = collections.namedtuple("Point", "x y")
values = [
    None, ..., NotImplemented, 10**30, 1.5, 2j, "é", b"\xff", bytearray(b"ab"), range(1, 9, 2), slice(1, None), {1}, frozenset({2}),
    Slotted(), Row([1, 2]), Keyed(value=4), Point(1, 2), collections.deque([1], 3), collections.OrderedDict(a=1),
    collections.defaultdict(list, a=[1]), collections.Counter("aab"), array.array("i", [1, 2]), ValueError("x", 2),
    OSError(2, "gone", "file"), fractions.Fraction(1, 3), decimal.Decimal("1.10"), datetime.date(2020, 2, 29),
    pathlib.PurePosixPath("a/b"), re.compile("a+", re.I), operator.itemgetter(1, 2), operator.methodcaller("split", "a", maxsplit=1),
    functools.partial(max, 1), len, str.upper, int.__add__, type(None), list[int], int | None,
]
for value in values:
    copies = [pickle.loads(pickle.dumps(value, protocol)) for protocol in range(6)] + [copy.copy(value), copy.deepcopy(value)]
    print({repr(each) for each in copies}, {type(each) for each in copies} == {type(value)})
print(pickle.loads(pickle.dumps(remembered)) is remembered, pickle.loads(pickle.dumps("ab".upper))())
for iterator in (iter([1, 2]), iter("ab"), iter({1: 2, 3: 4}), reversed(range(3)), enumerate("ab"), zip("ab", "cd"), map(abs, [1, -2])):
    next(iterator)
    print(list(pickle.loads(pickle.dumps(iterator))))
for value in ((x for x in ()), io, property(), {}.keys(), re.match("", "")):
    try:
        pickle.dumps(value)
    except TypeError as error:
        print(error)
generator = random.Random(5)
print(pickle.loads(pickle.dumps(generator)).sample(range(99), 3), generator.sample(range(99), 3))

plain = [None, True, -5, 2**40, -(10**40), 1.5, 2j, "é\ud800", b"x", (1,), {1: {2}}, frozenset(), ..., StopIteration]
print(marshal.dumps(plain, 2).hex())
plain.append(plain)
print(ascii(marshal.loads(marshal.dumps(plain))), marshal.loads(b"\xa9\x02\xda\x01ar\x01\x00\x00\x00"))
code = marshal.dumps(compile("[x * 2 for x in (lambda: 'ab')()]", "name.py", "eval"))
print(eval(marshal.loads(code)), marshal.load(io.BytesIO(code)).co_filename)
for bad in (b"", b"[\xff\xff\xff\x7f", b"r\0\0\0\0", b"?", code[:-1], b"(\1\0\0\0" * 5000):
    try:
        marshal.loads(bad)
    except (EOFError, ValueError) as error:
        print(type(error).__name__)

shared = [1.5, -(2**70), 2**31, "é\n", b"\0", bytearray(b"x"), (), (1, 2, 3, 4), {"k": {1}}, frozenset({2}), Row([0]), Slotted, True]
shared.append((shared,))
for protocol in range(6):
    data = pickle.dumps([shared, list(range(2500)), "x" * 70000], protocol)
    print(len(data), zlib.crc32(data), repr(pickle.load(io.BytesIO(data))[0]) == repr(shared))
beside = []
data = pickle.dumps(pickle.PickleBuffer(bytearray(b"big")), buffer_callback=beside.append)
print(data, bytes(pickle.loads(data, buffers=beside)), pickle.loads(b"S'a\\x41\\n'\n."))
for bad in (b"", b"K", b"(.", b"h\1", b"\xff", b"]e"):
    try:
        pickle.loads(bad)
    except (EOFError, pickle.UnpicklingError) as error:
        print(error)
print(pickle.loads(b"carray\n_array_reconstructor\n(carray\narray\nVl\nK\x09C\x08\xff\xff\xff\xfe\0\0\0\x05tR.").tolist())
