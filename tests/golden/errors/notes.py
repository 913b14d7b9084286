class Outer:
    class Mine(Exception): pass
e = Outer.Mine("two\nlines")
e.add_note("first note")
e.add_note("second\nnote")
raise e
