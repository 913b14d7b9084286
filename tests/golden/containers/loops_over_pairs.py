def pairs(source):
    return [(b, a) for a, b in source]


shared, growing, table = iter([1, 2, 3, 4, 5]), [1, 2], {1: 2, (3, 4): 5}
for source in enumerate("ab"), enumerate([7, 8, 9], 2**62 - 2), zip(shared, shared), zip((1, 2), [3]), table.items():
    print(pairs(source))
print(pairs(reversed(table.items())), pairs({(1, 2): 0}), pairs(reversed(["ab", "cd"])))
for index, item in enumerate(growing):
    if index < 3:
        growing.append(item * 2)
for item in reversed(growing):
    print(item, growing.pop(), growing.pop())
for source in zip([1], [2, 3], strict=True), zip([1], [2], [3]), ((table.clear(), key) for key, _ in table.items()):
    try:
        pairs(source)
    except (ValueError, RuntimeError) as error:
        print(error)
