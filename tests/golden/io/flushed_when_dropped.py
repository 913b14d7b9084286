import os
path = f"flushed_when_dropped_{os.getpid()}.tmp"
open(path, "w").write("one")
print(open(path).read())
def f():
    out = open(path, "a")
    print(" two", file=out)
f()
print(open(path).read())
os.remove(path)
