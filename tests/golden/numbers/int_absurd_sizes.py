def show(*thunks):
    for thunk in thunks:
        try:
            print(repr(thunk()))
        except Exception as error:
            print(f"{type(error).__name__}: {error}")


huge = 10**30
show(lambda: 1 << huge, lambda: 1 << 2**62, lambda: 0 << huge, lambda: -5 >> huge, lambda: (-1) ** (huge + 1))
