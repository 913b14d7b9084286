# Each layer can be used alone, subclassed, or replaced by a script's own object.
import copy, io, os, sys
import _scratch


def show(*actions):
    for action in actions:
        try: print(ascii(action()))
        except Exception as error: print(type(error).__name__, error)


class Trickle(io.RawIOBase):
    def __init__(self, data=b""): self.data, self.written = data, []
    def readable(self): return True
    def writable(self): return True
    def readinto(self, target):
        piece, self.data = self.data[:min(3, len(target))], self.data[min(3, len(target)):]
        target[:len(piece)] = piece
        return len(piece)
    def write(self, data):
        self.written.append(bytes(data[:2]))
        return len(self.written[-1])


print(list(Trickle(b"a\nbcdef\ng")), Trickle(b"abcdefg").read(), Trickle(b"abcdefg").read(5))
print(ascii(list(io.TextIOWrapper(io.BufferedReader(Trickle("é€\r\n😀\rx".encode("utf-16"))), "utf-16"))))
raw = Trickle()
with io.TextIOWrapper(io.BufferedWriter(raw), "utf-8-sig", newline="\r\n") as f: print("hi", file=f)
print(raw.written, raw.closed)
pair = io.BufferedRWPair(Trickle(b"in\nput"), out := Trickle())
print(pair.readline(), pair.write(b"out"), pair.flush(), out.written, pair.close(), pair.closed)

f = open("t", "w+", encoding="utf-8")
print(f, f.buffer, str(f.buffer.raw), f.buffer.mode, f.line_buffering, f.write_through, f.newlines, f.errors)
print([isinstance(x, y) for x in (f, f.buffer, f.buffer.raw) for y in (io.IOBase, io.TextIOBase, io.RawIOBase)])
print(isinstance(f, io.Reader), isinstance(1, io.Writer), io.text_encoding("ascii"), io.DEFAULT_BUFFER_SIZE)
f.write("a\nb\n"), f.seek(0), next(f)
show(f.tell, lambda: f.seek(1, 1), lambda: f.seek(-1), lambda: f.reconfigure(encoding="ascii"), lambda: copy.copy(f))
buffer = f.detach()
show(f.read, lambda: f.closed, lambda: buffer.closed)
raw = buffer.detach()
show(buffer.read, raw.tell, raw.close, raw.read, lambda: raw, lambda: io.FileIO("t", "rw"), lambda: io.FileIO("t", closefd=False))
show(lambda: io.BufferedReader(io.RawIOBase()), lambda: io.BufferedWriter(Trickle(), 0), io.BufferedReader.__new__(io.BufferedReader).read)
show(io.IOBase().tell, io.TextIOBase().read, io.BufferedIOBase().read1, io.BytesIO().fileno, io.StringIO().detach)
show(lambda: open("t", opener=lambda path, flags: os.open(path, flags)).read(), lambda: open("t", opener=lambda *_: -2))

# An attribute of a stream's own stands in for its method.
f = open("t", "w")
f.write = lambda text: sys.stdout.write(text.upper())
print("patched", file=f)

# The error of `close` is not lost, and the file is closed all the same.
f = open("t", "w")
os.close(f.fileno())
show(f.close, lambda: f.closed)


class Full(io.RawIOBase):
    room, got = 3, b""
    def writable(self): return True
    def write(self, data):
        taken = bytes(data[:self.room])
        self.room, self.got = self.room - len(taken), self.got + taken
        return len(taken) or None


f = io.BufferedWriter(raw := Full(), 4)
try: f.write(b"0123456789")
except BlockingIOError as error: print(error.characters_written, error.strerror)
try: f.flush()
except BlockingIOError as error: print(error.characters_written)
raw.room = 100
print(f.flush(), raw.got)


class Meddler(Trickle):
    def write(self, data): return self.top.write(b"x") if self.top else len(data)


f = io.BufferedWriter(raw := Meddler())
raw.top = f
f.write(b"a")
show(f.flush)
raw.top = None

decoder = io.IncrementalNewlineDecoder(None, True)
print(ascii([decoder.decode(piece) for piece in ("a\r", "\nb\r", "c\n")]), decoder.newlines, decoder.getstate())
for original in io.BytesIO(b"abc"), io.StringIO("abc"):
    original.read(1), setattr(original, "tag", 7)
    twin = copy.deepcopy(original)
    print(twin.read(), twin.tag, original.tell())

# `tell` gives plain offsets wherever it can, and the memory that a read takes is that of the bytes.
open("t", "wb").write("é\r\nb\r\n".encode())
f = open("t")
print([(f.readline(), f.tell())[1] for _ in range(3)], len(open("t").read(2**31)))
_scratch.leave()
