# A skip list with a comparator object.
class Descending:
    def compare(self, a, b):
        return (a < b) - (a > b)


class Tower:
    def __init__(self, key, height):
        self.key, self.links = key, [None] * height


class SkipList:
    LEVELS = 12

    def __init__(self, comparator):
        self.comparator, self.head, self.seed, self.size = comparator, Tower(None, self.LEVELS), 1, 0

    def random_height(self):
        self.seed = self.seed * 16807 % 2147483647
        height, bits = 1, self.seed
        while bits & 1 and height < self.LEVELS:
            height, bits = height + 1, bits >> 1
        return height

    def precedes(self, tower, key):
        return tower is not None and self.comparator.compare(tower.key, key) < 0

    def path_to(self, key):
        path, tower = [None] * self.LEVELS, self.head
        for level in reversed(range(self.LEVELS)):
            while self.precedes(tower.links[level], key):
                tower = tower.links[level]
            path[level] = tower
        return path

    def toggle(self, key):
        path = self.path_to(key)
        found = path[0].links[0]
        if found is not None and found.key == key:
            for level, link in enumerate(found.links):
                path[level].links[level] = link
            self.size -= 1
        else:
            tower = Tower(key, self.random_height())
            for level in range(len(tower.links)):
                tower.links[level], path[level].links[level] = path[level].links[level], tower
            self.size += 1

    def __len__(self):
        return self.size


members, sizes = SkipList(Descending()), 0
for step in range(4_000_000):
    members.toggle(step * step % 4099 + step % 13)
    sizes += len(members)
print(sizes)
