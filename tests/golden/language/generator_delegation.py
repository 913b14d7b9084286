def inner():
    try:
        while True:
            try: print("got", (yield "i"))
            except KeyError: return "result"
    finally: print("inner ends")
def outer():
    print((yield from inner()))
    yield from [1, 2]
    yield from inner()
g = outer()
print(next(g), g.send(5), g.gi_yieldfrom.__name__, g.throw(KeyError), g.gi_suspended, g.gi_running)
print(next(g), next(g), g.close(), g.gi_frame)
class Custom:
    def __iter__(s): return s
    def __next__(s): return "next"
    def send(s, v): raise StopIteration(v)
    def throw(s, *e): return "thrown"
    def close(s): print("closed")
def over(it): yield (yield from it)
g = over(Custom()); print(next(g), g.throw(KeyError()), g.send((1, 2)))
g = over(Custom()); next(g); g.close()
g = over([1, 2]); next(g)
try: g.send(1)
except AttributeError as e: print(e)
