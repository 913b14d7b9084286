import heapq
from collections import deque


class Saboteur:
    def __init__(self, victim):
        self.victim = victim

    def __hash__(self):
        return 1

    def __eq__(self, other):
        self.victim.clear()
        return False

    __lt__ = __eq__


def attempt(container, action):
    try:
        print(action(container), len(container))
    except (ValueError, RuntimeError, IndexError) as error:
        print(repr(error))


attempt([1, 2, 3], lambda items: Saboteur(items) in items)
attempt([1, 2, 3], lambda items: items.remove(Saboteur(items)))
attempt([1, 2, 3], lambda items: items == [Saboteur(items), 2, 3])
attempt([1, 2, 3], lambda items: items.sort(key=lambda item: items.append(item) or item))
attempt([1, 2, 3], lambda items: heapq.heappush(items, Saboteur(items)))
attempt({1, 2}, lambda items: items.add(Saboteur(items)))
attempt({1, 2}, lambda items: [items.add(-item) for item in items])
attempt({1: 2}, lambda items: items.get(Saboteur(items)))
attempt({1: 2}, lambda items: [items.pop(key) for key in items])
attempt(deque([1, 2]), lambda items: items.count(Saboteur(items)))
attempt(deque([1, 2]), lambda items: [items.rotate() for _ in items])
