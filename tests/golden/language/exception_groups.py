def sample():
    return ExceptionGroup("outer", [KeyError(1), ExceptionGroup("inner", [TypeError(2), KeyError(3)]), OSError(4)])


print(sample(), sample().split(KeyError), sample().subgroup(lambda error: error.args == (2,)), sep="\n")
print(type(BaseExceptionGroup("", [KeyError()])).__mro__, repr(BaseExceptionGroup("", (SystemExit(),))))

try:
    try:
        raise sample()
    except* KeyError as keys:
        print(repr(keys))
        raise
    except* TypeError:
        raise ValueError(5)
    except* IndexError:
        print("not reached")
    finally:
        print("finally")
except Exception as error:
    print(repr(error), repr(error.exceptions[0].__context__))

try:
    raise KeyError(6)
except* (OSError, KeyError) as wrapped:
    print(repr(wrapped))
print("wrapped" in globals())

try:
    try:
        raise KeyError(7)
    except* OSError:
        pass
except KeyError as error:
    print(repr(error))

for source in [
    "ExceptionGroup('', [])",
    "ExceptionGroup('', [SystemExit()])",
    "ExceptionGroup('', [1])",
    "sample().exceptions = ()",
    "try: 1/0\nexcept* ExceptionGroup: pass",
    "try: pass\nexcept* A: pass\nexcept B: pass",
    "try: pass\nexcept*: pass",
    "for x in y:\n try: pass\n except* A: break",
]:
    try:
        exec(source)
    except (TypeError, ValueError, SyntaxError) as error:
        print(type(error).__name__, error.args[0])
    except AttributeError:
        print("read-only")
