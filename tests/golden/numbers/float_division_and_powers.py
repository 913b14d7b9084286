def show(*thunks):
    for thunk in thunks:
        try:
            print(repr(thunk()))
        except Exception as error:
            print(f"{type(error).__name__}: {error}")


inf = float("inf")
show(
    lambda: (divmod(-7.5, 2), divmod(6.0, -3), -1e-100 % 1.0, 1 // 0.1, -1 % inf),
    lambda: ((-8) ** (1 / 3), 2**-1, (-1.0) ** inf, 0.0**-inf),
    lambda: 0.0**-1,
    lambda: 10.0**400,
    lambda: 1.0 % 0,
)
