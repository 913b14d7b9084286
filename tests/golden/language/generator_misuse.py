def reentrant(): yield next(g)
def leaks(): raise StopIteration; yield
def stubborn():
    try: yield
    except GeneratorExit: yield
def returns():
    try: yield
    except GeneratorExit: return 7
for code in ["g = reentrant(); next(g)", "next(leaks())", "leaks().send(1)", "g = stubborn(); next(g); g.close()", "leaks().throw(1)", "leaks().throw(KeyError('k'))",
             "g = returns(); next(g); print(g.close()); next(g)", "(x for x in 1)", "len(leaks())"]:
    try: exec(code)
    except Exception as e: print(repr(e), repr(e.__cause__))
