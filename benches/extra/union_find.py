"""Join random pairs with a disjoint-set class, and describe the components."""

import random


class DisjointSets:
    def __init__(self, count):
        self.parent = list(range(count))
        self.size = [1] * count

    def find(self, item):
        while self.parent[item] != item:
            self.parent[item] = self.parent[self.parent[item]]
            item = self.parent[item]
        return item

    def join(self, a, b):
        a, b = self.find(a), self.find(b)
        if a == b:
            return False
        if self.size[a] < self.size[b]:
            a, b = b, a
        self.parent[b] = a
        self.size[a] += self.size[b]
        return True


random.seed(5)
COUNT = 400_000
sets = DisjointSets(COUNT)
joined = sum(sets.join(random.randrange(COUNT), random.randrange(COUNT)) for _ in range(600_000))
print(joined, max(sets.size), len({sets.find(item) for item in range(COUNT)}))
