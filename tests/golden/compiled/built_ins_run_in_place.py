# A built-in's loop that is compiled into its caller gives what the built-in gives, wherever it has to be left.
import sys


def attempt(function, *arguments):
    try:
        return function(*arguments)
    except Exception as error:
        names, entry = [], error.__traceback__
        while entry:
            names, entry = names + [entry.tb_frame.f_code.co_name], entry.tb_next
        return f"{error!r} in {names}"


def total(items): return sum(x for x in items if x != 3)
def least(items): return min(x for x in items)
def most(items): return max(x for x in items if x != 3)
def some(items): return any(x for x in items)
def every(items): return all(x for x in items)
def listed(items): return list(x for x in items), tuple(x for x in items), sorted(-x for x in items)
def joined(items): return "-".join(str(x) for x in items)
def nearest(items): return min(items, key=lambda x: x * x - 4 * x)
def furthest(items): return max(items, key=lambda x: x * x - 4 * x)
def spying(items): return sum(x if x != 7 else len(sys._getframe(1).f_code.co_name) for x in items)


ODD = [[], [3], [1, 2**62, 2**62, 5], [2**61] * 9, [1, 0.1, 0.2, 0.3], [0.1] * 10, [1e16, 1.0, 1.0, 2], [0, 0, "", 1],
       [1e308, 1e308, -1e308], [2.0, float("nan"), 1.0], [-0.0], [True, 1], [1, None], (1, 3, 2), range(9), [0, 4]]
for usual in [[1, 2, 3, 0], [0.5, 0.25, 3.0, 0.0]]:
    for function in total, least, most, some, every, listed, joined, nearest, furthest, spying:
        results = []
        for items in ODD:
            fresh = type(function)(function.__code__, globals())
            for _ in range(12):
                fresh(usual)
            results.append(attempt(fresh, items))
        print(function.__name__, results)
