class A:
    x = 1
    @classmethod
    def make(cls): return cls.__name__
    @property
    def p(self): return "A.p"
class B(A):
    @classmethod
    def make(cls): return super().make() + "!"
    @property
    def p(self): return super().p + "+"
    def deleted(self):
        del self
        super()
    @staticmethod
    def bare(): super()
    def captured(self):
        f = lambda: self
        return super().x, [super().x for _ in "a"]
    def assign(self): super().x = 2
    def item(self): return super()[0]
b = B()
print(B.make(), b.p, b.captured(), super(B, b), super(B, B), super(B), super(B, b).__thisclass__, super(B, b).__self_class__)
for f in [b.deleted, B.bare, b.assign, b.item, lambda: super(B, 1), lambda: super(1, b), lambda: super(B, b).nope, lambda: super(B, int)]:
    try: f()
    except Exception as e: print(type(e).__name__, e)
