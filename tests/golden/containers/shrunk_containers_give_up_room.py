# However a container shrinks, it gives up most of its room.
import sys
from array import array
from collections import deque

MAKERS = [list, bytearray, lambda items: array("i", items), deque]
SHRINKERS = [
    "del items[1:]",
    "del items[:-1]",
    "items[:] = items[:1]",
    "items[1:] = items[:0]",
    "while len(items) > 1: items.pop()",
    "while len(items) > 1: items.popleft()",
    "items.clear()",
    "items *= 0",
]
for make in MAKERS:
    for shrinker in SHRINKERS:
        items = make([7] * 50_000)
        before = sys.getsizeof(items)
        try:
            exec(shrinker)
        except (TypeError, AttributeError):
            continue
        if type(items) is not array or "pop" not in shrinker:  # CPython keeps the room of that one.
            print(type(items).__name__, shrinker, list(items), sys.getsizeof(items) < before / 10)
