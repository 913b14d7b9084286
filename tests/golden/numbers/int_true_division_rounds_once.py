def show(*thunks):
    for thunk in thunks:
        try:
            print(repr(thunk()))
        except Exception as error:
            print(f"{type(error).__name__}: {error}")


tie = 2**53 + 1
show(
    lambda: (tie * 10**30 / 10**30, (tie * 10**30 + 1) / 10**30),
    lambda: (1 / 2**1074, 1 / 2**1075, 3 / 2**1076, -1 / 10**400, 0 / -(10**30)),
    lambda: (10**400 + 1) / 10**399,
    lambda: float(2**1024 - 2**970 - 1),
    lambda: float(2**1024 - 2**970),
    lambda: 10**400 / 3,
)
