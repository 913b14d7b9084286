items = []
items.extend(len(items) for _ in range(3))
items += (len(items) for _ in range(2))


def local():
    own = [0]
    own += map(lambda _: len(own), "ab")
    return own


print(items, local())
