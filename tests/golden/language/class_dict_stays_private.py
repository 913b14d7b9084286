# No way to a class's namespace lets a script move its attributes from under the caches.
def grow(mapping):
    for i in range(2000):
        mapping[f"k{i}"] = i


def litter():
    return [dict.fromkeys(range(n % 8 + 1), 12345) for n in range(200)] + [[0.5] * (n % 64) for n in range(1000)]


class Peek:
    def __eq__(self, other): return other
    __gt__ = __or__ = __ror__ = __eq__


class DictPeek(dict):
    def __or__(self, other): return other if isinstance(other, dict) else NotImplemented


Proxy = type(type.__dict__)
for reach in [
    lambda proxy: proxy == Peek(),
    lambda proxy: proxy | Peek(),
    lambda proxy: DictPeek() | proxy,
    lambda proxy: Proxy(proxy) == Peek(),
    lambda proxy: proxy.keys().mapping == Peek(),
]:
    class C:
        x = "kept"

    c = C()
    c.x
    grow(reach(C.__dict__))
    junk = litter()
    print(c.x, C.x)


# An MRO may hold a class that is no base, and that does not know of it.
class Stranger:
    x = "first"


class Adopting(type):
    def mro(cls): return [cls, Stranger, object]


class Adopted(metaclass=Adopting): pass
class Child(Adopted): pass


objects = [Adopted(), Child()]
for turn in range(3):
    print([it.x for it in objects])
    for i in range(2000):
        setattr(Stranger, f"k{turn}_{i}", i)
    junk = litter()
    Stranger.x = turn


# While `__bases__` is assigned, a subclass still searches the old base.
class Old:
    x = "old"


class New:
    x = "new"


class Meddling(type):
    def mro(cls):
        if cls.__bases__ == (New,):
            leaf.x
            for i in range(2000):
                setattr(Old, f"k{i}", i)
            junk = litter()
            print(leaf.x)
        return super().mro()


class Moved(Old, metaclass=Meddling): pass
class Leaf(Moved): pass


leaf = Leaf()
Moved.__bases__ = (New,)
print(leaf.x)
