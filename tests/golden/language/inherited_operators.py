class Top(list):
    pass


class Middle(Top):
    pass


class Both(Middle, Top):
    pass


class Low(Both):
    def __radd__(self, other):
        return "radd"


def show():
    print([(len(kind([1])), kind([1]) + [2], () + kind() if kind is Low else None, kind([1]) * 2) for kind in (Middle, Both, Low)])


show()
Top.__len__ = lambda self: 7
Top.__add__ = Middle.__mul__ = lambda self, other: "mine"
show()
del Top.__len__, Top.__add__, Middle.__mul__
show()
Middle.__hash__ = lambda self: 5
print(hash(Low()), Top.__hash__)
