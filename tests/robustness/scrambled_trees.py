# A tree whose parts have been swapped at random compiles and runs, or is refused.
import ast
import copy
import random
import warnings

SOURCE = """
import math as m
from math import *
@(lambda f: f)
async def f[T: int, *Ts](x: int, /, y=1, *rest, z=2, **more) -> T:
    async with x as (b, *c): del b[1:], c.f
    return [await g async for g in y if not g] or {**more, 1: t"{x!r:{y}}"}
class C[U](dict, metaclass=type):
    a: int = 1
    def g(self, n=[j for j in "ab"] if 0 else 2): yield super().g, __class__
def h(a):
    global q
    for a, *b in [(1, 2)]:
        try: assert 0 < a <= 2, f"{a=:>{3}}"
        except* KeyError as e: raise e from None
        finally: a += -1
        if a: continue
        elif b: break
    match a, {"k": 1}:
        case (1 | None) as n, [*_, {"k": m.pi, **r}], int(1, real=_) if n: pass
type A[V = int] = {v for v in V}
h(sum(i for i in {1, 2}))
"""

warnings.simplefilter("ignore")
random.seed(1)
ODD = [None, [], "", ".0", "__class__", "__classdict__", ".format", ".type_params", "*", "_", 0, -1, 70_000, (1,), b""]
original = ast.parse(SOURCE)
for _ in range(300):
    tree = copy.deepcopy(original)
    nodes = [node for node in ast.walk(tree) if node._fields]
    for _ in range(random.randint(1, 3)):
        node = random.choice(nodes)
        field = random.choice(node._fields + node._attributes[:1])
        old = getattr(node, field, None)
        if isinstance(old, list) and old and random.random() < 0.8:
            node, field = old, random.randrange(len(old))
            old = node[field]
        alike = [other for other in nodes if type(other).__base__ is type(old).__base__]
        new = copy.deepcopy(random.choice(alike)) if alike and random.random() < 0.9 else random.choice(ODD)
        node.__setitem__(field, new) if isinstance(node, list) else setattr(node, field, new)
    try:
        compile(tree, "<tree>", "exec", ast.PyCF_OPTIMIZED_AST)
        exec(compile(tree, "<tree>", "exec"), {})
    except Exception:
        pass
print("survived", end="")
