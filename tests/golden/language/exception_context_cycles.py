a, b = KeyError("a"), KeyError("b")
try:
    try: raise a
    except KeyError:
        try: raise b
        except KeyError: raise a
except KeyError: print(repr(a.__context__), repr(b.__context__))
try:
    try: raise b
    except KeyError: raise b
except KeyError: print(b.__context__)
