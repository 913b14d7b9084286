def d(n):
    print("evaluate", n)
    def apply(f): print("apply", n); return f
    return apply
table = [d]
@d(1)
@table[0](2)
def f(x=print("default")): pass
@d(3)
class A(print("base") or object): print("body")
