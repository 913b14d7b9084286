class Single:
    one = None
    def __new__(cls, *args):
        cls.one = cls.one or super().__new__(cls)
        return cls.one
    def __init__(self, n): print("init", n)
print(Single(1) is Single(2))
class Other:
    def __new__(cls): return 5
    def __init__(self): print("never")
print(Other())
class Returns:
    def __init__(self): return 1
class Passes:
    def __new__(cls, x): return super().__new__(cls, x)
class Inits:
    def __init__(self, x): super().__init__(x)
class Yields:
    def __init__(self): yield
for f in [Returns, Yields, lambda: Passes(1), lambda: Inits(1), lambda: object(1), lambda: object.__new__(int), lambda: int.__new__(str),
          lambda: int.__new__(bool), lambda: list.__new__(1), lambda: type(iter([]))()]:
    try: f()
    except TypeError as e: print(e)
