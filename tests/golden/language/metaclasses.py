class Meta(type):
    @classmethod
    def __prepare__(m, name, bases, **k):
        class Log(dict):
            def __setitem__(self, key, v): "cell" in key or print("store", key); super().__setitem__(key, v)
        return Log(preset=1)
    def __new__(m, name, bases, ns, **k): return super().__new__(m, name, bases, ns, **k)
    def __call__(cls, *a): return "made", super().__call__().preset
    def __instancecheck__(cls, o): return o == 1
    def __subclasscheck__(cls, o): return o is int
    def __iter__(cls): return iter("ab")
    def __repr__(cls): return "<meta>"
    @property
    def tag(cls): return cls.__name__.lower()
class Base:
    def __init_subclass__(cls, flavour=None, **k): print("subclass", cls.__name__, flavour); super().__init_subclass__(**k)
    def __class_getitem__(cls, item): return cls.__name__, item
class A(Base, metaclass=Meta, flavour="x"):
    y = preset + 1
    def f(self): self.a = 1
print(A(), isinstance(1, A), issubclass(int, A), list(A), A, A.tag, A[1, 2], A.__static_attributes__, A.__firstlineno__)
class F(metaclass=lambda *a: a[0]): pass
print(F)
try:
    class X(Base, wrong=1): pass
except TypeError as e: print(e)
