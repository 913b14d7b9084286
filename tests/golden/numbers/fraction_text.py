from fractions import Fraction


def show(*thunks):
    for thunk in thunks:
        try:
            print(repr(thunk()))
        except Exception as error:
            print(f"{type(error).__name__}: {error}")


for text in " -3 / 6 ", "1_0.2_5e-1", ".5", "1/0", "1.5/2", ".":
    show(lambda: Fraction(text))
for spec in "", "*>+14,", ".30f", ".3e", "#.8g", ".0%", "x":
    show(lambda: format(Fraction(10_000, 3), spec))
