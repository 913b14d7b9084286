"""Find the cycles in a graph of packages, and an order in which to build the rest."""

from collections import defaultdict, deque

COUNT = 120_000


def dependencies():
    needs = defaultdict(list)
    for n in range(1, COUNT):
        for divisor in (2, 3, 7):
            needs[f"pkg{n}"].append(f"pkg{n // divisor}")
        if n % 97 == 0:
            needs[f"pkg{n // 6}"].append(f"pkg{n}")
    return dict(needs)


def finishing_order(graph, roots, seen):
    order = []
    for root in roots:
        if root in seen:
            continue
        seen.add(root)
        stack = [(root, iter(graph.get(root, ())))]
        while stack:
            node, rest = stack[-1]
            for other in rest:
                if other not in seen:
                    seen.add(other)
                    stack.append((other, iter(graph.get(other, ()))))
                    break
            else:
                order.append(node)
                stack.pop()
    return order


needs = dependencies()
users = defaultdict(list)
for package, others in needs.items():
    for other in others:
        users[other].append(package)

group_of, seen = {}, set()
for package in reversed(finishing_order(needs, needs, set())):
    for member in finishing_order(users, [package], seen):
        group_of[member] = package

waiting, unlocks = dict.fromkeys(group_of.values(), 0), defaultdict(list)
for package, others in needs.items():
    for other in others:
        if group_of[other] != group_of[package]:
            waiting[group_of[package]] += 1
            unlocks[group_of[other]].append(group_of[package])
ready, built = deque(group for group, count in waiting.items() if not count), []
while ready:
    built.append(ready.popleft())
    for group in unlocks[built[-1]]:
        waiting[group] -= 1
        if not waiting[group]:
            ready.append(group)
print(len(built), "groups; the last is", built[-1])
