import copy
import importlib.util
import sys
import types
import warnings


def attempt(action):
    try:
        print(action())
    except Exception as error:
        print(type(error).__name__)


class Loud(dict):
    def __setitem__(self, key, value):
        print("set", key)


class Odd(types.ModuleType):
    __dict__ = 8


exec("x = 1", Loud())
attempt(lambda: dir(Odd("odd")))
attempt(lambda: type("A", (), {"__doc__": "\udcdc"}))
attempt(lambda: iter(int | str))
attempt(lambda: list(copy.copy(iter([3, 2, 1].pop, 3))))
attempt(lambda: sys.implementation.cache_tag in importlib.util.cache_from_source("a.py"))
with warnings.catch_warnings(action="error"):
    attempt(lambda: __import__("", {"__name__": "top"}, {}, ["x"], 1))
try:
    1 / 0
except ZeroDivisionError as error:
    print(dir(error.__traceback__))
