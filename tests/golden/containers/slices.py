from array import array

bounds = None, -9, -2, 0, 1, 4, 9
for make in list, lambda items: array("h", items):
    digest = 0
    for part in [slice(a, b, c) for a in bounds for b in bounds for c in (None, 2, 3, -1, -2, 2**70)]:
        cut, changed = make(range(7)), make(range(7))
        del cut[part]
        changed[part] = make([8, 9]) if part.step is None else changed[part][::-1]
        digest = hash((digest, *cut, *changed, *tuple(range(7))[part], *part.indices(7)))
    print(digest)
