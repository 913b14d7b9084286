import math


def show(*thunks):
    for thunk in thunks:
        try:
            print(repr(thunk()))
        except Exception as error:
            print(f"{type(error).__name__}: {error}")


for function, *arguments in [
    (math.sqrt, -1), (math.log, 0), (math.log2, -0.5), (math.asin, 2), (math.atanh, 1), (math.cos, math.inf),
    (math.exp, 1000), (math.pow, 0, -1), (math.gamma, -2), (math.fmod, 1, 0), (math.ldexp, 1, 10**30),
    (math.factorial, -1), (math.comb, 1, -1), (math.isqrt, 4.0), (math.floor, "1"),
]:
    show(lambda: function(*arguments))
