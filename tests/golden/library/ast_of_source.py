import ast

SOURCE = '''\
from .a import b as c
@decorate
async def f[T: int, *Ts](x: (int), /, y=1, *rest, z, **more) -> T:
    async with a as (b, *c): del d[1:], e.f;
    return [await g async for g in h if not g] or {**i, "é": t"{j!r:{k}}" t"l"}
class C(B, metaclass=M):
    if a < b <= c: x: int = u"u"
    elif (y := -1j): z += f"{a=}"
    else: pass
try: pass
except* E as e: raise e from None
match a, b:
    case (1 | None) as n, [*_, {"k": p.q, **r}], P(1, k=_) if n: global g
'''

tree = ast.parse(SOURCE)
print(ast.dump(tree))
print([(type(n).__name__, n.lineno, n.col_offset, n.end_lineno, n.end_col_offset) for n in ast.walk(tree) if n._attributes])
print(ast.unparse(tree))
print(ast.parse("1 + 2", mode="eval"), ast.literal_eval("{'a': [1, -2.5, b'x', 10_000_000_000_000_000_000]}"))
print(ast.Name("x"), ast.Call(ast.Name("f")), ast.Name.__doc__, ast.Return._field_types)
