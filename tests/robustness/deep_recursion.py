import functools, sys
sys.setrecursionlimit(10**6)
def plain(n): return n and 1 + plain(n - 1)
@functools.cache
def cached(n): return n and 1 + cached(n - 1)
def delegating(n):
    if n: yield from delegating(n - 1)
    else: yield "bottom"
def summed(n): return n and sum(1 + summed(k) for k in [n - 1])
def keyed(n): return n and sorted([n - 1], key=keyed)[0] + 1
class Item:
    def __getitem__(self, n): return n and 1 + self[n - 1]
print(plain(500_000), cached(100_000), next(delegating(100_000)), summed(100_000), keyed(100_000), Item()[100_000])
