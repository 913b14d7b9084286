class NonData:
    def __get__(self, o, t=None): return ("get", o is None, t.__name__)
class Data(NonData):
    def __set_name__(self, owner, name): print("named", owner.__name__, name)
    def __set__(self, o, v): print("set", v)
class OnlyDelete:
    def __delete__(self, o): print("delete")
class A:
    n, d, x = NonData(), Data(), OnlyDelete()
a = A()
a.__dict__.update(n=1, d=2, x=3)
print(a.n, a.d, a.x, A.n, A.d)
a.d = 5
del a.x
for code in ["del a.d", "a.x = 1", "del a.missing", "del A.missing", "object().x = 1", "(1).real = 2", "int.x = 1", "[].append = 1"]:
    try: exec(code)
    except Exception as e: print(type(e).__name__, e)
