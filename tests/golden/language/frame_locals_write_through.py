# A function's `f_locals` is a view of its variables.
import sys
from collections.abc import Mapping


def own():
    x = 1
    view = sys._getframe().f_locals
    view["x"] = 2
    print(x, type(view).__name__, isinstance(view, Mapping))
    x = 3
    print(view["x"], "later" in view, view.get("later", "unset"), view.keys())
    view["later"] = "set"
    view["extra"] = 4
    print(later, locals()["extra"], len(view), view.pop("extra"), view.pop("extra", None))
    for change in [lambda: view.pop("x"), lambda: view.__delitem__("x"), lambda: view["absent"]]:
        try:
            change()
        except (ValueError, KeyError) as error:
            print(repr(error))
    later = None


own()


def poke(**values):
    sys._getframe(1).f_locals.update(values)


def hot():
    total = 0
    for turn in range(100_000):
        item = turn
        poke(item="text" if turn == 99_999 else 0.5)
        total += len(str(item * 2))
    return total


print(hot())


def enclosing():
    shared = 1

    def inner():
        poke(shared=shared + 1)

    inner()
    poke(shared=shared * 10)
    return shared


print(enclosing())


def doubling(n):
    while True:
        yield n + n


generator = doubling(1)
print(sum(next(generator) for _ in range(100_000)))
generator.gi_frame.f_locals["n"] = "ab"
print(next(generator))


def ended(a, b):
    return sys._getframe()


frame = ended(1, 2)
frame.f_locals["a"] = 5
view = frame.f_locals
view |= {"b": 6}
print(view, view == {"a": 5, "b": 6}, view == frame.f_locals, {"c": 0} | view, view.setdefault("c", 7), view.items())
print(sys._getframe().f_locals is globals())
