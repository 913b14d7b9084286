def show(*thunks):
    for thunk in thunks:
        try:
            print(repr(thunk()))
        except Exception as error:
            print(f"{type(error).__name__}: {error}")


inf, nan = float("inf"), float("nan")
show(
    lambda: (complex(inf, 1) * 2, complex(1, -0.0) + 1, 1 - 0j),
    lambda: (complex(inf, nan) * (1 + 1j), (1 + 1j) / complex(inf, inf), 1 / complex(0, 2)),
    lambda: ((1 + 1j) ** 8, 1j**-1, 1j**1j),
    lambda: 0j**-1,
    lambda: 1e200j**9,
    lambda: 1j < 2j,
)
