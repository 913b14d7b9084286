class M:
    def __init__(s, n, swallow=False): s.n, s.swallow = n, swallow
    def __enter__(s): print("enter", s.n); return s.n, 0
    def __exit__(s, t, v, tb): print("exit", s.n, t, tb and tb.tb_lineno); return s.swallow
with (M(1, True) as (a, b), M(2) as [*c],):
    1 / 0
with M(3, True) as (x, y, z): print("never")
class NoExit:
    def __enter__(s): print("never")
class NoEnter:
    def __exit__(s): pass
for m in (1, NoExit(), NoEnter()):
    try:
        with m: pass
    except TypeError as e: print(e)
