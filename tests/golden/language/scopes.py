x = "global"
def outer():
    x = "outer"
    class A:
        print(x)
        y = x
        z = [x for _ in "a"]
    class B:
        x = x
    def change():
        nonlocal x
        del x
    print(B.x, A.z, [last := i for i in range(3)], last)
    change()
    for f in (lambda: x,):
        try: f()
        except NameError as e: print(type(e).__name__, e)
    try: x
    except NameError as e: print(type(e).__name__, e)
outer()
def gone():
    global x
    del x
    del x
try: gone()
except NameError as e: print(e, e.name)
print([f() for f in [lambda: i for i in range(3)]])
