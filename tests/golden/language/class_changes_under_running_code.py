class A:
    k = 1
    def m(self): return "A"
class B(A): pass
class C:
    k = 9
    def m(self): return "C"
class Root(C): pass
b = B()
changes = ["A.k = 2", "B.k = 3", "b.k = 4", "B.k = property(lambda s: 5)", "del B.k", "b.__dict__ = {}", "A.m = lambda s: 'new'", "b.m = lambda: 'own'",
           "del b.__dict__['m']", "B.__bases__ = (C,)", "B.__len__ = lambda s: 0", "C.__getattribute__ = lambda s, n: str", "del C.__getattribute__",
           "b.__class__ = Root", "C.m.__code__ = (lambda s: 'code').__code__"]
def look(): return {(b.k, b.m(), bool(b)) for _ in range(2000)}
for change in changes:
    exec(change)
    print(change, look())
