"""Priority queues kept in lists, with the smallest item first."""

from _heapq import (  # type: ignore[attr-defined]
    heapify,
    heapify_max,
    heappop,
    heappop_max,
    heappush,
    heappush_max,
    heappushpop,
    heappushpop_max,
    heapreplace,
    heapreplace_max,
    nlargest,
    nsmallest,
)

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable, Iterator
    from typing import Any

__all__ = [
    "heapify", "heapify_max", "heappop", "heappop_max", "heappush", "heappush_max", "heappushpop", "heappushpop_max",
    "heapreplace", "heapreplace_max", "merge", "nlargest", "nsmallest",
]  # fmt: skip

# The names by which scripts have long reached max-heaps.
_heapify_max, _heappop_max, _heapreplace_max = heapify_max, heappop_max, heapreplace_max


def merge(*iterables: Iterable[Any], key: Any = None, reverse: bool = False) -> Iterator[Any]:
    """Yield the items of sorted iterables in one sorted stream. Of equal items, the earlier iterable's comes first."""
    push, pop, push_pop = (heappush_max, heappop_max, heappushpop_max) if reverse else (heappush, heappop, heappushpop)
    waiting: list[Any] = []
    for rank, rest in enumerate(map(iter, iterables)):
        for item in rest:
            push(waiting, (item if key is None else key(item), -rank if reverse else rank, item, rest))
            break
    while waiting:
        _, rank, item, rest = pop(waiting)
        yield item
        while (item := next(rest, waiting)) is not waiting:
            _, rank, item, rest = push_pop(waiting, (item if key is None else key(item), rank, item, rest))
            yield item
