from collections import ChainMap, Counter

a, b = Counter("mississippi"), Counter(s=1, m=3, z=2)
print(a, a + b, a - b, a | b, a & b, -Counter(x=-1), Counter(), sep="\n")
print(a.most_common(2), a.most_common(1), a.most_common(0), a["q"], a.total(), "".join(b.elements()))
a.subtract("iiiii")
print(a, +a, Counter(a=1, b=0) == Counter(a=1), Counter(a=1) < Counter(a=2))
chain = ChainMap({"x": 1}, {"x": 2, "y": 3}).new_child()
chain["z"] = 4
print(chain, dict(chain), len(chain))
