import gc
import sys
import weakref


class Thing:
    def method(self):
        return "called"

    def __add__(self, other):
        return other + 1


thing = Thing()
plain, first, second = weakref.ref(thing), weakref.ref(thing, lambda r: print("first", r())), weakref.ref(thing, lambda r: print("second"))
print(plain is weakref.ref(thing), plain == first, plain() is thing, weakref.getweakrefcount(thing), thing.__weakref__ is plain)
proxy, method = weakref.proxy(thing), weakref.WeakMethod(thing.method)
print(proxy.method(), proxy + 1, method()(), isinstance(proxy, Thing))
del thing
print(plain(), method(), plain == first)
try:
    proxy.method
except ReferenceError as error:
    print(error)


class Slotted:
    __slots__ = ()


for value in 1, 1 << 99, "text", (), [], {}, object(), Slotted(), ValueError(), plain, set(), Thing, int, len, (x for x in ""):
    try:
        print(type(value).__name__, weakref.ref(value)() is value)
    except TypeError as error:
        print(error)

# A cycle calls back the references outside it, and not those within.
cycle = Thing()
cycle.me = cycle
cycle.inner = weakref.ref(cycle, lambda r: print("inner"))
outer = weakref.ref(cycle, lambda r: print("outer"))
del cycle
gc.collect()
print(outer())


# A reference that holds the last strong one to its own object.
class Holder(weakref.ref):
    pass


target = Thing()
holder = Holder(target, lambda r: print("never"))
holder.target = target
del target, holder

values, keys, members = weakref.WeakValueDictionary(), weakref.WeakKeyDictionary(), weakref.WeakSet()
things = [Thing() for _ in range(1000)]
for number, thing in enumerate(things):
    values[number], keys[thing] = thing, number
    members.add(thing)
del things[10:], thing
print(len(values), len(keys), len(members))

sys.unraisablehook = lambda details: print(details.exc_type.__name__, details.err_msg[:48])
failing = weakref.ref(things[0], lambda r: 1 / 0)
del things[0]
weakref.finalize(things[0], print, "at exit")

gc.disable()
gc.callbacks.append(lambda phase, details: print(phase, sorted(details)))
gc.collect()
gc.callbacks.clear()
