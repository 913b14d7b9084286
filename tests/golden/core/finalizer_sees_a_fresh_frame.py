# A new frame lies where an earlier one has left its numbers, and a finalizer looks at it before it has done anything else.
import sys


class Witness:
    def __del__(self):
        seen.add(sys._getframe(1).f_code.co_name)


def litter():
    a = b = c = d = e = f = g = h = i = j = k = l = m = n = o = p = q = r = s = t = u = v = w = x = y = z = 1


def drop(witness):
    witness = None
    return witness


def make_and_drop():
    drop(Witness())


seen = set()
for _ in range(20):
    litter()
    make_and_drop()
print("drop" in seen)
