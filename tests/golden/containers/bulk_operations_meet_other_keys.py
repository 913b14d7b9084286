# Operations on whole containers give the same result when plain keys are mixed with others.
print(set([3, (1, 2), 1.0, 1, True, (1.0, 2), 40, 2**70]))
left, right = {1, 2, 3.0, 40, 50, 9}, {3, 2.0, 50, 7, 1, 64}
print(left | right, left & right, left - right, right - left)
print(set(range(0, 300, 7)) - set(range(0, 300, 2)), set(range(0, 300, 7)) & set(range(0, 300, 3)))

items = [1, 2, 3, 4]
backwards = reversed(items)
next(backwards)
print(list(backwards), list(backwards))
items.extend(reversed(items))
backwards = reversed(items)
del items[3:]
print(items, list(backwards))

table = {}
for n in range(400):
    table[n] = table[-1] = n
    table.popitem() if n % 3 else table.pop(-1)
    table = table.copy() if n % 5 == 0 else table
print(len(table), sum(table), all(key in table for key in table), 1000 in table)
