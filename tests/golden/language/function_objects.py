import sys
def outer(n):
    def f(a, b=1, *c, d=2, **e):
        """First.

        Second."""
        z = n
        frame = sys._getframe()
        return frame.f_code.co_name, frame.f_lineno, frame.f_back.f_code.co_name, sorted(frame.f_locals), b, d
    return f
f = outer(3)
c = f.__code__
print(f.__qualname__, f.__module__, repr(f.__doc__), f.__defaults__, f.__kwdefaults__, f.__closure__[0].cell_contents, f.__globals__ is globals())
print(c.co_argcount, c.co_kwonlyargcount, c.co_posonlyargcount, c.co_varnames, c.co_freevars, outer.__code__.co_cellvars, c.co_firstlineno, c.co_flags & 0x2f)
f.__defaults__ = (8, 9)
f.__kwdefaults__["d"] = 7
f.tag = 1
print(f(), vars(f))
for code in ["f.__name__ = 1", "f.__defaults__ = 1", "f.__code__ = outer.__code__", "f.__globals__ = {}"]:
    try: exec(code)
    except Exception as e: print(type(e).__name__, e)
