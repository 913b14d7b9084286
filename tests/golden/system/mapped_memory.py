import mmap
import os
import re
import tempfile

with tempfile.TemporaryFile() as file:
    file.write(b"first line\nsecond line\n")
    file.flush()
    with mmap.mmap(file.fileno(), 0) as mapped:
        print(mapped.readline(), mapped.tell(), mapped[0], mapped[-5:], mapped[:6:2], mapped.find(b"line"), mapped.rfind(b"i"))
        mapped[:5] = b"FIRST"
        mapped.write(b"SECOND")
        mapped.resize(17)
        mapped.move(0, 11, 3)
        print(re.findall(rb"[A-Z]+", mapped), mapped.size(), os.pread(file.fileno(), 99, 0))
        with memoryview(mapped) as view:
            for attempt in mapped.close, lambda: mapped.resize(1), lambda: mapped[17], lambda: mapped.write(b"x"):
                try:
                    attempt()
                except Exception as error:
                    print(type(error).__name__, error)
    frozen = mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ)
    for attempt in mapped.read, lambda: frozen.write(b"x"), lambda: mmap.mmap(file.fileno(), 99):
        try:
            attempt()
        except Exception as error:
            print(type(error).__name__, error)

shared = mmap.mmap(-1, 5)
if os.fork() == 0:
    shared.write(b"child")
    os._exit(0)
os.wait()
print(shared[:], shared)
