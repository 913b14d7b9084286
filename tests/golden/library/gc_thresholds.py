# puffadder: -X gc=default
# The collector runs as its threshold says, and counts all that garbage holds.
import gc
import io
from collections import deque

freed = 0


class Loop:
    def __init__(self, load=None):
        self.me = self
        self.load = load

    def __del__(self):
        global freed
        freed += 1


def freed_of(count, load=lambda: None):
    global freed
    gc.collect()
    freed = 0
    for _ in range(count):
        Loop(load())
    return freed


usual = gc.get_threshold()
gc.set_threshold(0)
print(usual, gc.get_threshold(), gc.isenabled(), freed_of(300_000))
gc.set_threshold(10, 5)
print(gc.get_threshold(), freed_of(100_000) > 0)
gc.set_threshold(1_000_000)
print(gc.get_threshold(), freed_of(300_000))
gc.set_threshold(100)
text = "x" * 100_000
print(freed_of(300, lambda: io.StringIO(text)) > 0, freed_of(300, lambda: deque(text[:20_000])) > 0)
