class A:
    def who(self): return ["A"]
class B(A):
    def who(self): return ["B"] + super().who()
class C(A):
    def who(self): return ["C"] + super(C, self).who()
class D(B, C):
    def who(self): return ["D"] + (lambda: super(__class__, self).who())()
print(D().who(), [c.__name__ for c in D.__mro__], A.__subclasses__())
for bases in [(A, B), (A, A), (int, str), (bool,), (1,), (list, dict), (A, None)]:
    try: type("X", bases, {})
    except TypeError as e: print(e)
class Reversed(type):
    def mro(cls): return [cls, C, B, A, object]
class E(B, C, metaclass=Reversed): pass
print(E().who())
