def f(a, b, /, c, d=4, *, e, g=7): return a, b, c, d, e, g
def v(a, /, *args, **kw): return a, args, kw
def colour(colour=1): pass
for call in ["f(1, 2, 3, e=5)", "f()", "f(1)", "f(1, 2, 3)", "f(1, 2, 3, 4, 5)", "f(1, 2, 3, 4, 5, e=1)", "f(1, 2, 3, c=1)", "f(a=1, b=2, c=3, e=1)",
             "f(1, 2, 3, zzz=1)", "colour(color=1)", "v(1, a=2)", "v(*'ab', *[1], **{'x': 1}, y=2)", "v(*1)", "v(1, *2)", "v(**1)", "v(1, **{1: 2})",
             "v(1, x=1, **{'x': 2})", "(lambda: 0)(1)", "5()", "[].sort(revers=1)", "len(x=1)", "len()", "print(sap='')"]:
    try: print(eval(call.replace("5()", "[5][0]()")))
    except TypeError as e: print(e)
