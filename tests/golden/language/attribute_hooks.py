class A:
    def __getattr__(self, n): return "fallback " + n
    def __setattr__(self, n, v): super().__setattr__(n, v + 1)
    def __delattr__(self, n): print("del", n)
    def __dir__(self): return "b", "a"
    @property
    def broken(self): raise AttributeError("inner")
a = A()
a.x = 1
del a.x
print(a.x, a.y, a.broken, dir(a))
class B:
    def __getattribute__(self, n):
        print("look", n)
        return object.__getattribute__(self, n)
    def __len__(self): return 3
print(len(B()), B().__len__(), getattr(B(), "z", None))
try: len(a)
except TypeError as e: print(e)
try: B().nope
except AttributeError as e: print(e, e.name, type(e.obj).__name__)
