def note(x): print("evaluated", x); return x
def f(a: note(1), *b: Later, c: "text" = 0) -> note(2): pass
class A:
    k = int
    x: k
    y: note(3) = 1
    if False: z: int
    def m(self, p: k): pass
class B(A): pass
top: note(4)
print("defined")
try: f.__annotations__
except NameError as e: print(e)
Later = str
print(f.__annotations__, f.__annotations__ is f.__annotations__, A.__annotations__, B.__annotations__, A.m.__annotations__, __annotate__(1))
def local():
    v: note("never") = 1
    return v
print(local(), local.__annotate__, local.__annotations__)
