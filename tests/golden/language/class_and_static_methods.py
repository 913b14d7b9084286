class A:
    @classmethod
    def c(cls, x=0): "Doc."; return cls.__name__, x
    @staticmethod
    def s(x): return x
    length = staticmethod(len)
    builtin = len
    def m(self): pass
class B(A): pass
a = A()
print(B.c(), B().c(1), B.s(2), a.length("ab"), a.builtin("abc"), vars(A)["s"](3), B.c)
print(vars(A)["c"].__wrapped__.__name__, vars(A)["c"].__doc__, vars(A)["s"].__qualname__, vars(A)["length"])
print(a.m == a.m, a.m is a.m, a.m == A().m, hash(a.m) == hash(a.m), a.m.__func__ is A.m, a.m.__self__ is a, a.m.__name__)
for code in ["a.m.tag = 1", "vars(A)['c']()", "a.m(1)", "A.m()", "A(1)", "list.append(1, 2)", "dict.fromkeys()"]:
    try: exec(code)
    except Exception as e: print(type(e).__name__, e)
