"""Objects that lead back to themselves with no Python frame in between give a RecursionError."""

import functools

CASES = """
A.__call__ = a; a()
A.__get__ = a; A.x = a; a.x
A.__getattr__ = staticmethod(functools.partial(getattr, a)); a.x
A.__init__ = A; A()
A.__new__ = A; A()
A.__repr__ = staticmethod(functools.partial(repr, a)); repr(a)
A.__hash__ = staticmethod(functools.partial(hash, a)); hash(a)
A.__add__ = staticmethod(functools.partial(sum, [a])); a + a
a.__bases__ = (a, a); issubclass(a, int)
s = staticmethod(len); s.__init__(s); s.__isabstractmethod__
s = staticmethod(len); s.__init__(s); s()
p = property(); p.__init__(p); p.__name__
A.__next__ = functools.partial(next, a); next(a)
x, y = [], []; x.append(x); y.append(y); x == y
x, y = {}, {}; x[0], y[0] = x, y; x == y
e = KeyError(); e.args = (e,); repr(e)
"""
for case in CASES.strip().splitlines():
    A = type("A", (), {})
    try:
        exec(case, {"A": A, "a": A(), "functools": functools})
        print("no error:", case)
    except RecursionError:
        pass
print("survived")
