def show(*thunks):
    for thunk in thunks:
        try:
            print(repr(thunk()))
        except Exception as error:
            print(f"{type(error).__name__}: {error}")


for number, specs in [
    (-1234567, ["_", "015,", "#_x", "#012b", ".2e", "*^+14", ".2d", "s"]),
    (9731, ["c", "+c"]),
    (1234.5678, ["", ".2", ".4", ".5", "#.0f", "012,.1f", ".6_f", "E", "#g", ".1%", "d"]),
    (-1e-7, ["", ".2f", "z.2f", "g"]),
    (float("-inf"), ["08", "F", ".0%"]),
    (1.5 - 2j, ["", ">12", ".2f", "+g", "010"]),
]:
    show(*[lambda spec=spec: format(number, spec) for spec in specs])
