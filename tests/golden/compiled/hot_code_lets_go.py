# What has only been profiled or compiled is collected like anything else.
import gc
import weakref


def use(thing, times):
    total = 0
    for _ in range(times):
        total += thing.size()
    return total


def apply(function, times):
    total = 0
    for number in range(times):
        total += function(number)
    return total


def new_class(size):
    class Thing:
        def size(self):
            return size

    return Thing


def new_function(step):
    scope = {}
    exec(f"def function(number): return number + {step}", scope)
    return scope["function"]


for times in (10, 2_000, 300_000):
    made, function = new_class(times), new_function(times)
    print(use(made(), times), apply(function, times))
    references = [weakref.ref(it) for it in (made, made.size, function)]
    del made, function
    gc.collect()
    print([reference() for reference in references])


class Node:
    def size(self):
        gc.collect()
        return 1


def use_and_drop(times):
    "The region that knows the class is running when it goes."
    thing = new_class(2)()
    reference = weakref.ref(type(thing))
    total = 0
    for turn in range(times):
        if turn == times - 3:
            thing = Node()
        total += thing.size()
    gc.collect()
    return total, reference()


print(use_and_drop(300_000))
