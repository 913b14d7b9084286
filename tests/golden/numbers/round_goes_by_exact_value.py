def show(*thunks):
    for thunk in thunks:
        try:
            print(repr(thunk()))
        except Exception as error:
            print(f"{type(error).__name__}: {error}")


show(
    lambda: (round(0.5), round(1.5), round(-2.5), round(2.675, 2), round(0.125, 2), round(0.375, 2), round(-0.01, 1)),
    lambda: (round(25.0, -1), round(25.000001, -1), round(1e300, -400), round(1e-300, 400), round(1e22)),
    lambda: (round(25, -1), round(35, -1), round(-(10**30) // 2, -30), round(7, 2)),
    lambda: round(1.7e308, -308),
    lambda: round(float("nan")),
    lambda: round("1"),
)
