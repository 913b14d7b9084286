# A stream that has only been written to is kept in another form, which nothing may show.
import copy
import io


def written(newline):
    stream = io.StringIO(newline=newline)
    for piece in "é\r", "\n😀\ud83d", "\ude00", "", "end\n":
        stream.write(piece)
    return stream


steps = [
    lambda f: f.tell(), lambda f: f.read(), lambda f: f.readline(), lambda f: list(f),
    lambda f: (f.seek(2), f.read(3)), lambda f: f.seek(20), lambda f: f.seek(0, 2),
    lambda f: f.truncate(3), lambda f: f.truncate(), lambda f: copy.copy(f).getvalue(),
    lambda f: f.__getstate__(), lambda f: f.__setstate__(("other", "\n", 1, None)),
    lambda f: f.__init__(), lambda f: f.__init__("anew"),
]
for newline in None, "", "\r\n":
    for step in steps:
        f = written(newline)
        print(ascii((f.getvalue(), step(f), f.write("ß"), f.tell(), f.getvalue(), f.newlines)))

f = written("\n")
f.close()
for use in f.getvalue, f.tell, f.read, lambda: f.write("a"):
    try:
        use()
    except ValueError as error:
        print(error)
