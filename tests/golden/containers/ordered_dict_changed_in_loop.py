from collections import OrderedDict

CHANGES = [
    "order.move_to_end('a')", "order.move_to_end('d')", "order.move_to_end('a', last=False)",
    "order.move_to_end('c', last=False)", "order['x'] = order.pop('c')", "order['a'] = 1", "list(reversed(order))",
    "order.popitem()", "order.clear()",
]  # fmt: skip
for change in CHANGES:
    outcomes = []
    for walk in iter, reversed, OrderedDict.items, OrderedDict.values:
        for when in 1, 3:
            order = OrderedDict.fromkeys("abcde")
            del order["e"]
            try:
                for index, _ in enumerate(walk(order)):
                    if index == when:
                        exec(change)
                outcomes.append(index)
            except RuntimeError as error:
                outcomes.append(str(error)[:19])
    print(change, outcomes)
print(type(iter(order)), type(reversed(order.items())))
order = OrderedDict.fromkeys(range(40))
for turn in range(60):
    del order[next(reversed(order))]
    if turn % 2:
        order[turn + 100] = turn
print(list(order), 139 in order, 9 in order)
