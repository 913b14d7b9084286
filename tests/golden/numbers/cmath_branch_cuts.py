import cmath


def show(*thunks):
    for thunk in thunks:
        try:
            print(repr(thunk()))
        except Exception as error:
            print(f"{type(error).__name__}: {error}")


for function in cmath.sqrt, cmath.log, cmath.asin, cmath.acos, cmath.acosh, cmath.atanh:
    print(*[format(function(complex(-4, zero)), ".9f") for zero in (0.0, -0.0)], function(complex(-cmath.inf, 1)))
show(lambda: cmath.log(0), lambda: cmath.exp(1000), lambda: cmath.polar(-2), lambda: cmath.rect(cmath.inf, 0))
