from itertools import *

print(count(2, 0.5), count(2**70), repeat("a", 2), list(islice(cycle("ab"), 5)), list(batched(range(5), 2)))
print(list(accumulate([1, 2, 3], initial=9)), list(accumulate("abc", max)), list(pairwise("abc")))
print([(key, list(run)) for key, run in groupby("aAbBa", str.lower)], [list(run) for _, run in list(groupby("aab"))])
print(list(zip_longest("ab", "c", fillvalue=0)), list(chain.from_iterable(["ab", "", "c"])), list(starmap(pow, [(2, 3)])))
print(list(takewhile(bool, [1, 0, 1])), list(dropwhile(bool, [1, 0, 1])), list(compress("abc", [1, 0, 1])))
for arguments in (3,), (2, 2), (5, 2), (1, 8, 3), (None, None, 4):
    source = iter(range(10))
    print(list(islice(source, *arguments)), list(source))
ahead, behind = tee(range(200_000))
print(sum(ahead), next(behind))
