def show(*thunks):
    for thunk in thunks:
        try:
            print(repr(thunk()))
        except Exception as error:
            print(f"{type(error).__name__}: {error}")


show(
    lambda: (-128).to_bytes(signed=True),
    lambda: (-129).to_bytes(signed=True),
    lambda: (128).to_bytes(signed=True),
    lambda: (-1).to_bytes(),
    lambda: (0).to_bytes(0),
    lambda: (-(2**70)).to_bytes(10, "little", signed=True),
    lambda: int.from_bytes(b"\x80" + bytes(8), signed=True),
    lambda: int.from_bytes([1, 2], "little"),
    lambda: int.from_bytes(3),
    lambda: bool.from_bytes(b"\2"),
)
