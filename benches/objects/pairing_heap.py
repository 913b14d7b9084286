# Huffman codes from a pairing heap whose items are ordered by a comparator object.
class ByWeight:
    def precedes(self, one, other):
        return one.weight < other.weight


class Node:
    def __init__(self, item):
        self.item, self.child, self.sibling = item, None, None

    def adopt(self, other):
        other.sibling, self.child = self.child, other
        return self


class Heap:
    def __init__(self, order):
        self.order, self.root, self.count = order, None, 0

    def meld(self, one, other):
        if one is None or other is None:
            return other if one is None else one
        return other.adopt(one) if self.order.precedes(other.item, one.item) else one.adopt(other)

    def add(self, item):
        self.root = self.meld(self.root, Node(item))
        self.count += 1

    def meld_pairs(self, first):
        if first is None or first.sibling is None:
            return first
        second = first.sibling
        rest, first.sibling, second.sibling = second.sibling, None, None
        return self.meld(self.meld(first, second), self.meld_pairs(rest))

    def take(self):
        top = self.root
        self.root = self.meld_pairs(top.child)
        self.count -= 1
        return top.item


class Symbol:
    def __init__(self, weight):
        self.weight = weight

    def bits(self, depth):
        return self.weight * depth


class Fork:
    def __init__(self, zero, one):
        self.zero, self.one, self.weight = zero, one, zero.weight + one.weight

    def bits(self, depth):
        return self.zero.bits(depth + 1) + self.one.bits(depth + 1)


def code_for(weights):
    heap = Heap(ByWeight())
    for weight in weights:
        heap.add(Symbol(weight))
    while heap.count > 1:
        heap.add(Fork(heap.take(), heap.take()))
    return heap.take()


total = 0
for turn in range(18_000):
    total += code_for([1 + (turn + index) * index * 7919 % 1009 for index in range(256)]).bits(0)
print(total)
