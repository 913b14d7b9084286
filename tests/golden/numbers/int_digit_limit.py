import sys


def show(*thunks):
    for thunk in thunks:
        try:
            print(repr(thunk()))
        except Exception as error:
            print(f"{type(error).__name__}: {error}")


sys.set_int_max_str_digits(700)
show(
    lambda: len(str(-(10**700) + 1)),
    lambda: str(10**700),
    lambda: int("1" * 701),
    lambda: int("f" * 701, 16).bit_length(),
    lambda: sys.set_int_max_str_digits(5),
)
