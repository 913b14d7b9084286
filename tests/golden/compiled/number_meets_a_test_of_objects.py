# A test that has seen only objects is inlined where it is given a number that has no box yet.
class Leaf:
    pass


class Branch:
    pass


def count(value):
    return 1 if value else 0


def numbers(turns, start):
    total = 0
    for turn in range(turns):
        if turn % 7 == 6:
            total += count(turn * 0.5) + count(turn * 1e200) + count(start + turn) + count((start + turn) * 8)
    return total


nodes = [Leaf(), Branch(), None]
print(sum(count(nodes[turn % 3]) for turn in range(3000)))
print(numbers(300_000, 1 << 62))
