space = {}
exec("x = 1\ndef f(): return x", space)
local = {"y": 2}
exec("z = x + y", space, local)
class Any(dict):
    def __missing__(s, k): return k
print(space["f"](), local, "__builtins__" in space, eval(" 1 + 1\n"), eval(b"2"), eval("a + b", {}, Any()), eval(compile("x", "f", "eval"), space))
exec(compile("1 + 1; None", "f", "single"))
def f():
    v = 1
    exec("v = 2")
    return v, eval("v + 1")
print(f())
for code in ["eval('x = 1')", "eval(1)", "exec('', 1)", "exec('', {}, 1)", "compile('', 'f', 'x')", "eval('len', {'__builtins__': {}})"]:
    try: exec(code)
    except Exception as e: print(type(e).__name__, e)
