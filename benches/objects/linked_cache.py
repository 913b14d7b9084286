# A least-recently-used cache on a doubly linked list and a hash table of its own.
class Link:
    __slots__ = ("key", "value", "before", "after", "chain")

    def __init__(self, key, value):
        self.key, self.value = key, value
        self.before = self.after = self
        self.chain = None

    def unlink(self):
        self.before.after, self.after.before = self.after, self.before

    def insert_after(self, other):
        self.before, self.after = other, other.after
        other.after.before = self
        other.after = self


class Key:
    def __init__(self, table, row):
        self.table, self.row = table, row

    def hash_code(self):
        return self.table * 31 + self.row

    def __eq__(self, other):
        return isinstance(other, Key) and self.table == other.table and self.row == other.row


class Cache:
    def __init__(self, capacity, load):
        self.buckets, self.head = [None] * 1021, Link(None, None)
        self.room, self.load, self.misses = capacity, load, 0

    def bucket_of(self, key):
        return key.hash_code() % len(self.buckets)

    def find(self, key):
        link = self.buckets[self.bucket_of(key)]
        while link is not None and link.key != key:
            link = link.chain
        return link

    def evict(self):
        victim = self.head.before
        victim.unlink()
        link = self.buckets[self.bucket_of(victim.key)]
        if link is victim:
            self.buckets[self.bucket_of(victim.key)] = victim.chain
            return
        while link.chain is not victim:
            link = link.chain
        link.chain = victim.chain

    def __getitem__(self, key):
        link = self.find(key)
        if link is None:
            self.misses += 1
            if self.room == 0:
                self.evict()
            else:
                self.room -= 1
            link = Link(key, self.load(key))
            link.chain, self.buckets[self.bucket_of(key)] = self.buckets[self.bucket_of(key)], link
        else:
            link.unlink()
        link.insert_after(self.head)
        return link.value


def main():
    cache, seed, total = Cache(900, lambda key: key.table ^ key.row), 5, 0
    for _ in range(20_000_000):
        seed = seed * 16807 % 2147483647
        total += cache[Key(seed % 5, seed // 7 % 230)]
    print(total, cache.misses)


main()
