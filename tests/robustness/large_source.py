"""Deeply nested source is refused, and long flat source runs."""

N = 100_000
NESTED = ["(" * N + ")" * N, "-" * N + "1", "not " * N + "1", "lambda: " * N + "1", "1 if 1 else " * N + "1"]
NESTED += ["2 ** " * N + "1", "x" + ".a" * N, "x" + "()" * N, 'f"{' * N + "1" + '}"' * N, "1" + " + x" * N]
NESTED += ["".join(" " * depth + "if 1:\n" for depth in range(2000)), "[0 " + "for x in x " * N + "]"]
NESTED += ["with " + "x, " * N + "x: pass", "match x:\n case " + "[" * N + "]" * N + ": pass"]
for source in NESTED:
    try:
        compile(source, "nested", "exec")
    except SyntaxError, RecursionError:
        pass

FLAT = [
    ("x = len([" + "1, " * 10 * N + "])", 10 * N),
    ("x = 0\n" + "x += 1\n" * N, N),
    ("x = 1999\nif x < 0: pass\n" + "".join(f"elif x == {n}: x = -{n}\n" for n in range(2000)), -1999),
    ("x = len('" + "a\\n" * 35 * N + "')", 70 * N),
    ("x = 0 " + "or 0 " * N + "or 7", 7),
    ("x = 1" + " <= 1" * N, True),
    ("x = max(" + "1, " * N + "2)", 2),
    ("def f(" + "".join(f"a{n}=1, " for n in range(N // 10)) + "): return a7\nx = f()", 1),
    ("x = len({" + "".join(f"{n}: [], " for n in range(N)) + "})", N),
]
for source, expected in FLAT:
    exec(source, space := {})
    assert space["x"] == expected, source[:40]
print("survived")
