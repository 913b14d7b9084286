class I(int):
    def __new__(cls, n, unit): o = int.__new__(cls, n); o.unit = unit; return o
class S(str): pass
class L(list):
    def __getitem__(self, i): return "mine"
class D(dict):
    def __missing__(self, k): return k * 2
class T(tuple): pass
class F(float): pass
class E(set): pass
i = I(5, "m")
print(i, i.unit, type(i + 1), type(+i), [0] * i, {5: 1}[i], i.real, type(I(2**80, "") >> 1), f"{i:03}")
print(type(S("a") + "b"), type(str(S("a"))), type(S("a")[:]), L([1])[0], list(L([1])), [*L([2])], D()["a"], D().get("a"), type(D().copy()), type(D.fromkeys("a")))
print(T([1]) + (2,), type(T([1])[:]), F(1.5) * 2, type(F.fromhex("1")), E([1]), type(E([1]) | {2}), E(), "%(x)s" % D(), "{x}".format_map(D()))
