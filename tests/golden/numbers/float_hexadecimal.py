def show(*thunks):
    for thunk in thunks:
        try:
            print(repr(thunk()))
        except Exception as error:
            print(f"{type(error).__name__}: {error}")


show(lambda: [x.hex() for x in (1.5, -0.0, 5e-324, float("inf"))])
for text in "0x1.8p1", " -.8 ", "1.00000000000008", "1.000000000000080001", "0x3p-1076", "-Inf", "0x1p1024", "0x", "1p":
    show(lambda: float.fromhex(text))
