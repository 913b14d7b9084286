def show(*thunks):
    for thunk in thunks:
        try:
            print(repr(thunk()))
        except Exception as error:
            print(f"{type(error).__name__}: {error}")


wide = range(-(10**30), 10**30, 7)
show(
    lambda: (wide[-1], wide[10**29 :: -(10**28)], wide.index(wide[10**25]), 10**29 in wide, next(reversed(wide))),
    lambda: list(range(2**63 - 2, 2**63 + 1)),
    lambda: list(reversed(range(-(2**63), 0, 2**62))),
    lambda: (range(0) == range(5, 2), range(1, 2, 5) == range(1, 0, -1), hash(range(0, 3, 2)) == hash(range(0, 4, 2))),
    lambda: (2.0 in range(3), range(3).count(1 + 0j), type(iter(wide)).__name__),
    lambda: len(wide),
    lambda: range(3).index("a"),
)
