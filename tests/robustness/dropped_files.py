# Files that nothing uses must not use up the descriptors, of which there are only a few.
import os
from itertools import chain

lines = len(open(__file__).readlines())
assert len(list(chain.from_iterable(map(open, [__file__] * 500)))) == 500 * lines


class Reader:
    def __init__(self):
        self.file = open(__file__)
        self.me = self


for _ in range(500):
    Reader()
    os.listdir(".")
    Reader()
    os.close(os.open(__file__, os.O_RDONLY))
print("survived")
