ages = {1: [1], 2: [2], 3: [3]}
keys, values, items = ages.keys(), ages.values(), ages.items()
ages[4] = [4]
del ages[2]
print(keys, values, items, [list(reversed(view)) for view in (keys, values, items)])
print(keys & {1, 9}, [1, 9] - keys, keys ^ [3, 5], keys | (0,), keys >= {1}, keys.isdisjoint([2]))
print((1, [1]) in items, [1, [1]] in items, items ^ ages.copy().items(), keys.mapping, repr(keys.mapping | {0: 0}))
