import gc


class Node:
    pass


def count():
    return sum(type(thing) is Node for thing in gc.get_objects())


nodes = [Node() for _ in range(5)]
print(count(), any(thing is Node for thing in gc.get_objects()))
del nodes[2:]
print(count())
