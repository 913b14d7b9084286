names = dict(add="+", sub="-", mul="*", matmul="@", truediv="/", floordiv="//", mod="%", pow="**", lshift="<<", rshift=">>", xor="^")
names |= {"and": "&", "or": "|"}
All = type("All", (), {f"__{p}{n}__": lambda s, o, n=p + n: n for n in names for p in ("", "r", "i")})
for n, sign in names.items():
    a = b = All()
    exec(f"b {sign}= 1; print(a {sign} 1, 1 {sign} a, [] {sign} a, b)")
    for code in (f"object() {sign} 1", f"b = None; b {sign}= ''"):
        try: exec(code)
        except TypeError as e: print(e)
class Base:
    def __add__(s, o): return "base"
    def __lt__(s, o): return "base <"
    def __eq__(s, o): return NotImplemented
    def __iadd__(s, o): return NotImplemented
class Sub(Base):
    def __radd__(s, o): return "sub"
    def __gt__(s, o): return "sub >"
x = Base()
print(x + Sub(), x < Sub(), x == x, x != x, x == Base(), Base.__hash__)
x += 1
print(x)
class Power:
    def __rpow__(s, o, m=None): return o, m
    def __rdivmod__(s, o): return "rdivmod"
print(pow(2, Power(), 5), divmod(1, Power()))
