import os
path = f"binary_round_trip_{os.getpid()}.tmp"
with open(path, "w+b") as f:
    print(type(f).__name__, f.write(b"abc\ndef"), f.seek(1), f.read(1), f.write(bytearray(b"X")), f.tell(), f.seek(-2, 2), f.read(), f.seek(0), f.readline())
    target = bytearray(2)
    print(f.readinto(target), target, f.truncate(5), f.seek(7), f.write(b"z"), f.seek(0), list(f))
print(f.closed)
os.remove(path)
