import gc
class D:
    def __init__(s, n): s.n = n
    def __del__(s): print("del", s.n)
D("temporary"); print("after")
a = D("rebound"); a = None; print("after")
def f():
    x = D("local")
    return 1
f(); print("after")
items = [D("item")]; items.clear(); print("after")
try: raise KeyError(D("argument"))
except KeyError as e: print("handling")
print("after")
def g():
    try: yield
    finally: print("generator closed")
for _ in g(): break
print("after")
a = D("cycle"); a.me = a; del a
gc.collect(); print("after")
class Phoenix:
    def __del__(s): global saved; saved = s; print("once")
Phoenix(); del saved
last = D("at exit")
