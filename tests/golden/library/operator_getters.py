from operator import __add__, add, attrgetter, countOf, iconcat, itemgetter, methodcaller

for getter in itemgetter(-1), itemgetter(0, slice(1, None)), attrgetter("__class__.__name__"), methodcaller("count", 2):
    print(getter, getter((1, 2, 2)))
print(__add__ is add, iconcat([1], "a"), countOf("aba", "a"), methodcaller("split", sep=","))
