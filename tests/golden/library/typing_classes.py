from typing import NamedTuple, NotRequired, Protocol, SupportsInt, TypedDict, runtime_checkable


class Node(NamedTuple):
    """A link."""

    value: int
    next: Node | None = None

    def total(self):
        return self.value + (self.next.total() if self.next else 0)


print(Node(1, Node(2)), Node(1, Node(2)).total(), Node.__doc__, Node._field_defaults, Node.__mro__)
print(NamedTuple("Pair", [("a", int), ("b", str)])(1, b="x"))


class Movie(TypedDict):
    title: str
    year: NotRequired[int]


print(Movie(title="Up"), sorted(Movie.__required_keys__), sorted(Movie.__optional_keys__))


@runtime_checkable
class Closer(Protocol):
    def close(self): ...


class Door:
    def close(self): ...


class Gate(Closer):
    pass


print(isinstance(Door(), Closer), isinstance(3, Closer), isinstance(Gate(), Closer), isinstance(1.5, SupportsInt))
try:
    Closer()
except TypeError as error:
    print(error)
