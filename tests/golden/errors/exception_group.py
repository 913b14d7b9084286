def caught(error):
    try:
        raise error
    except Exception as same:
        return same


first = caught(KeyError(1))
first.__cause__ = OSError("cause")
first.add_note("a note")
wide = ExceptionGroup("wide", [ValueError(number) for number in range(17)])
raise ExceptionGroup("outer", [first, caught(wide), ExceptionGroup("last", [TypeError()])])
