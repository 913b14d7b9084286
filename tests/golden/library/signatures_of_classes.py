import inspect
from dataclasses import dataclass


class __Base:
    pass


class Derived[__T](__Base):
    def __init__(self, a: __T, *, b=1):
        pass


@dataclass
class Point:
    __slots__ = ("x",)
    x: int


print(inspect.signature(__Base), inspect.signature(Derived), inspect.signature(Point), Point.__doc__)
print(inspect.signature(str.upper), inspect.signature("".upper), inspect.signature(len))
