# Looking at the last key, and deleting it.
from collections import OrderedDict

d = OrderedDict.fromkeys(range(100000))
while d:
    del d[next(reversed(d))]
print(len(d))
