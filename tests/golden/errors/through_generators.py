def g():
    yield from (1 / x for x in [1, 0])
values = [v for v in g()]
