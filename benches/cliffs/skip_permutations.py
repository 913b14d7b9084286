# Iterators whose tuples nobody keeps.
from itertools import islice, permutations

print(next(islice(permutations("abcdefghijk"), 10000000, None)))
