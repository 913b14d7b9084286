def bad(f): del f.x
@bad
def g(): pass
