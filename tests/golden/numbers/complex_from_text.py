def show(*thunks):
    for thunk in thunks:
        try:
            print(repr(thunk()))
        except Exception as error:
            print(f"{type(error).__name__}: {error}")


for text in "j", "1-J", " ( 1e3+2e-1j ) ", "1_0j", "-0-0j", "inf+nanj", "1+2", "1 + 2j", "(1", "":
    show(lambda: complex(text))
