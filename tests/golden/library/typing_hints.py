from typing import *

T = TypeVar("T")
K = TypeVar("K", bound=int, covariant=True)
print(List[int], Dict[str, List[T]], Dict[str, List[T]][int], Tuple[int, ...], Tuple[()], K)
print(Optional[int], Union[int, str, int], List[int] | None, Callable[[int, str], None], Callable[..., Any])
print(Literal[1, "a", 1], Annotated[int, "unit"], ClassVar[int], Iterable["Later"], Deque[int], list[T][int])
print(get_origin(List[int]), get_args(Callable[[int], str]), get_args(int | None), List[int] == List[int])
print(isinstance([], List), isinstance({}, Mapping), cast(int, "kept"), NewType("Id", int)(3))


class Box(Generic[T]):
    def __init__(self, item: T):
        self.item = item


class IntBox(Box[int]):
    pass


print(Box[int], Box[int](3).item, Box.__parameters__, IntBox.__mro__, IntBox.__parameters__)


def scale(values: "List[int]", by: Optional["float"] = None) -> None: ...


print(get_type_hints(scale))
for slip in lambda: Box[int, str], lambda: isinstance([], List[int]), lambda: List():
    try:
        slip()
    except TypeError as error:
        print(error)
