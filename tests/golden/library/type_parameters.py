from typing import Callable, get_type_hints


class Stack[T, *Rest, **P]:
    def push(self, item: T) -> list[T]: ...


def first[T: Later = int](items: list[T], key: Callable[[T], T | None]) -> T: ...


class Later: ...


type Tree[K] = dict[K, Tree[K]] | None
(T,) = first.__type_params__
print(Stack.__type_params__, Stack.__bases__, T.__bound__, T.__default__, T.has_default())
print(get_type_hints(first), Tree, Tree[int], Tree.__value__)
