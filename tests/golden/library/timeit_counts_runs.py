import timeit

calls = []
ticks = iter(range(100))
print(timeit.repeat("calls.append(x)", "x = 7", timer=lambda: next(ticks), repeat=2, number=2, globals=globals()))
print(timeit.timeit(lambda: calls.append(0), number=1) >= 0, calls)
