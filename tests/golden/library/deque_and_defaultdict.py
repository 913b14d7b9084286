from collections import Counter, defaultdict, deque

recent = deque("abcde", maxlen=4)
recent.appendleft("z")
recent.rotate(-7)
print(recent, recent * 2, recent + recent, recent[-1], recent.index("z"), list(reversed(recent)))
groups = defaultdict(list, a=[1])
groups["b"].append(2)
print(groups, groups.get("c"), {"c": 0} | groups, groups.copy().default_factory, Counter("abracadabra"))
