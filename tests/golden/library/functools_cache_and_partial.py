from functools import Placeholder, cache, lru_cache, partial, reduce


@cache
def fibonacci(n):
    return n if n < 2 else fibonacci(n - 1) + fibonacci(n - 2)


@lru_cache(2)
def echo(*values, **named):
    print("computing", values, named)


print(fibonacci(200), fibonacci.cache_info())
for values, named in [((1,), {}), ((1, "a"), {}), ((1,), {}), ((), {"a": 1}), ((1,), {}), ((1, "a"), {})]:
    echo(*values, **named)
print(echo.cache_info())
halve = partial(divmod, Placeholder, 2)
print(halve, halve(7), partial(halve, 9), partial(int, base=2)("11", base=3), reduce(max, [], initial=0))
