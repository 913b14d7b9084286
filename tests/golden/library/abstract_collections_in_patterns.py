from collections import UserDict, UserList
from collections.abc import Sequence


class Pair:
    def __len__(self):
        return 2

    def __getitem__(self, index):
        return (1, 2)[index]


class Child(Pair):
    pass


def describe(value):
    match value:
        case [first, *_]:
            return f"sequence from {first}"
        case {"k": found}:
            return f"mapping with {found}"
    return "neither"


print(describe(UserList([5])), describe(UserDict(k=6)), describe(Child()), describe("text"), sep="; ")
Sequence.register(Pair)
print(describe(Child()))
