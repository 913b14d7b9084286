def f():
    try:
        a, b = [1]
    except ValueError:
        raise
try:
    f()
except ValueError as e:
    raise e
