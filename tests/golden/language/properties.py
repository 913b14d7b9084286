class A:
    @property
    def x(self):
        "The x."
        return self._x
    @x.setter
    def x(self, v): self._x = v * 2
    @x.deleter
    def x(self): del self._x
    read_only = property(lambda self: 1)
    nothing = property()
a = A()
a.x = 2
a.x += 1
print(a.x, A.x.__doc__, A.x.__name__, A.read_only.__name__, A.x.fset.__name__, A.x.__isabstractmethod__)
del a.x
for code in ["a.x", "a.read_only = 1", "del a.read_only", "a.nothing", "A.x.fget = 1"]:
    try: exec(code)
    except AttributeError as e: print(e)
class Logged(property):
    def __get__(self, o, t=None): return "logged", super().__get__(o, t)
class B:
    @Logged
    def y(self): "Doc of y."; return 1
print(B().y, vars(B)["y"].__doc__, type(vars(B)["y"].setter(print)).__name__)
