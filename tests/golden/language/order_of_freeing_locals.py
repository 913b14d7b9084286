# However a function ends, its locals go from the last to the first, each with all that it holds.
import sys


class D:
    def __init__(self, name): self.name = name
    def __del__(self): print(self.name, end=" ")


def returns(first):
    a = D("a"); b = D("b")


def holds():
    a = D("a"); b = D("b"); both = [a]


def shares():
    a = D("a"); b = D("b"); c = D("c")
    lambda: b


def raises():
    a = D("a"); b = D("b")
    raise ValueError


def is_seen():
    a = D("a"); b = D("b")
    return sys._getframe()


def yields():
    a = D("a"); b = D("b")
    yield


for run in [lambda: returns(D("first")), holds, shares, raises, is_seen, lambda: list(yields()), lambda: next(yields())]:
    for _ in range(3):
        try:
            run()
        except ValueError:
            pass
        print("|", end=" ")
    print()
