class P:
    __match_args__ = ("x", "y")
    def __init__(s, x, y): s.x, s.y = x, y
class K: ONE = 1
def f(v):
    match v:
        case None | True: return "singleton"
        case K.ONE | -2 | 1 + 2j | "s" | b"b": return "value"
        case int(n) | float(n) if n > 5: return "big", n
        case []: return "empty"
        case [a, *_, (b, c) as d]: return a, b, c, d
        case (a, *rest): return a, rest
        case {"k": 1, **rest}: return rest
        case {}: return "mapping"
        case P(0, y=y) | P(y, 0): return "axis", y
        case str() | bytes(): return "text"
        case _: return "other"
for v in [None, True, 1.0, -2, 1 + 2j, 6, 7.5, 3, (), [1, 2, [3, 4]], range(3), {"k": 1, "z": 2}, {"k": 2}, P(0, 4), P(5, 0), P(1, 1), "ab", {1}, iter([])]:
    print(f(v))
for pattern in ["P(1, 2, 3)", "P(1, x=1)", "f()", "object(1)"]:
    try: exec(f"match P(1, 2):\n case {pattern}: pass")
    except TypeError as e: print(e)
