def f(*a): raise ValueError("bad")
total = 1 + f(
    1,
    2,
    3,
    4,
)
