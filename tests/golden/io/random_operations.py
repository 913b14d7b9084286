# Random operations on stacks of streams with tiny buffers. Each line sums up what one kind of stack answered.
import hashlib, io, random, sys
import _scratch

ROUNDS = int(sys.argv[1]) if sys.argv[1:] else 25
PIECES = ["a", "bc", "\n", "\r", "\r\n", "é", "€", "😀", "line\n"]


def attempt(log, action, *args):
    try: result = action(*args)
    except (OSError, ValueError) as error: result = type(error).__name__
    log.append(ascii((args, result)))
    return result


def binary(rng, log, make):
    open("t", "wb").write(bytes(rng.choices(b"abcdef\n", k=40)))
    f = make(rng.choice([2, 3, 7, 16, 100]))
    for _ in range(30):
        size = rng.randrange(20)
        attempt(log, *rng.choice([
            (f.read, size), (f.read, size), (f.read,), (f.readline,), (f.readline, size), (f.tell,), (f.flush,),
            (f.write, bytes(rng.choices(b"XYZ\n", k=size))), (f.seek, 2 * size), (f.seek, size - 10, 2),
            (f.readinto, bytearray(size)), (f.truncate, 30 + size), (f.seek, -min(size, f.tell()), 1),
        ]))
    log.append(repr(getattr(f, "getvalue", f.close)()) + repr(open("t", "rb").read()))


def text(rng, log, encoding):
    newline = rng.choice([None, "", "\n", "\r", "\r\n"])
    with open("t", "w", encoding=encoding, newline=newline, errors="replace") as f:
        for piece in rng.choices(PIECES, k=30): f.write(piece)
    with open("t", "a", encoding=encoding, errors="replace") as f: f.write("end")
    log.append(repr(open("t", "rb").read()))
    with open("t", encoding=encoding, newline=rng.choice([None, "", "\n", "\r", "\r\n"])) as f:
        f._CHUNK_SIZE = rng.choice([1, 2, 3, 5, 16, 8192])
        places = [0]
        for _ in range(30):
            size = rng.randrange(6)
            attempt(log, *rng.choice([(f.read, size), (f.readline,), (f.readline, size)]))
            places.append(f.tell())
        for place in rng.sample(places, 10): log.append(ascii((f.seek(place) == place, f.read(3), f.readline())))
        f.seek(0)
        log.append(ascii((list(f), f.newlines, f.tell())))


def in_memory(rng, log, newline):
    f = io.StringIO("".join(rng.choices(PIECES, k=10)), newline)
    for _ in range(30):
        size = rng.randrange(12)
        attempt(log, *rng.choice([
            (f.read, size), (f.readline,), (f.readline, size), (f.tell,), (f.write, rng.choice(PIECES)),
            (f.seek, 2 * size), (f.truncate, 10 + size), (f.getvalue,), (f.readlines, size),
        ]))
    log.append(repr(f.newlines))


stacks = {
    "r+b": lambda size: open("t", "r+b", size), "w+b": lambda size: open("t", "w+b", size),
    "rb": lambda size: open("t", "rb", size), "wb": lambda size: open("t", "wb", size),
    "raw": lambda size: open("t", "r+b", 0), "bytes": lambda size: io.BytesIO(b"one\ntwo\nthree"),
    "over bytes": lambda size: io.BufferedRandom(io.BytesIO(b"one\ntwo\nthree\n" * 3), size),
}
encodings = "utf-8 utf-8-sig utf-16 utf-16-be utf-32 latin-1 cp1252 iso8859-15 utf-7".split()
kinds = [(name, binary, make) for name, make in stacks.items()] + [(name, text, name) for name in encodings]
for name, run, setting in kinds + [(repr(newline), in_memory, newline) for newline in (None, "", "\n", "\r\n")]:
    log = []
    for seed in range(ROUNDS): run(random.Random(seed), log, setting)
    print(name, *(log if sys.argv[2:] else [hashlib.md5("".join(log).encode()).hexdigest()]), sep="\n" if sys.argv[2:] else " ")
_scratch.leave()
