import sys
def now(): return repr(sys.exception())
def g():
    try: raise KeyError(1)
    except KeyError:
        yield now()
        yield now()
    yield now()
it = g()
print(next(it), now())
try: raise ValueError(2)
except ValueError as e:
    print(next(it), now(), next(it))
    try: raise TypeError(3)
    except TypeError as inner: print(now(), repr(inner.__context__))
    print(now())
print(now(), "e" in globals(), sys.exc_info())
for code in ["raise", "raise 1", "raise int", "raise KeyError from 1", "try: 1/0\nexcept 5: pass", "try: 1/0\nexcept (KeyError, (int,)): pass",
             "try: 1/0\nexcept KeyError, ZeroDivisionError: raise OSError from None", "assert 0, (1, 2)", "KeyError().add_note(1)"]:
    try: exec(code)
    except Exception as e: print(repr(e), e.__suppress_context__)
