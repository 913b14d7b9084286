import os
path = f"text_round_trip_{os.getpid()}.tmp"
with open(path, "w") as f:
    print(f.write("é1\r\nb\rc\n"), f.mode, f.encoding.lower(), f.writable(), f.readable())
    f.writelines(["d\n", "e"])
for newline in [None, "", "\n", "\r", "\r\n"]:
    with open(path, newline=newline) as f: print(list(f))
with open(path) as f:
    print(repr(f.read(2)), repr(f.readline()), at := f.tell(), f.readlines(), f.seek(at), repr(f.readline(1)), repr(f.read()), repr(f.read()))
with open(path, "a+") as f: f.write("!"); f.seek(0); print(repr(f.read()))
for encoding in ["latin-1", "utf-8-sig", "utf-16"]:
    with open(path, "w", encoding=encoding) as f: f.write("é\n"); f.write("b\n")
    with open(path, "rb") as raw, open(path, encoding=encoding) as f: print(raw.read(), f.readlines())
with open(path, errors="replace") as f: print(ascii(f.read()))
os.remove(path)
