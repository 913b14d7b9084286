def show(*thunks):
    for thunk in thunks:
        try:
            print(repr(thunk()))
        except Exception as error:
            print(f"{type(error).__name__}: {error}")


prime = 2**521 - 1
show(
    lambda: (pow(3, prime - 1, prime), pow(-3, 5, -7), pow(5, 0, 1), pow(3, 10**30, 2**64), pow(3, 10**30, 10**40)),
    lambda: pow(10**100, -1, prime) * 10**100 % prime,
    lambda: pow(6, -1, 9),
    lambda: pow(2, 3, 0),
    lambda: pow(2.0, 3, 5),
)
