# Attributes that are computed or named at run time, patterns, and tuples that are compared without being made.
import math
from collections import defaultdict

TURNS = 80_000


class Celsius:
    def __get__(self, instance, owner):
        return self if instance is None else instance.kelvin - 273

    def __set__(self, instance, value):
        instance.kelvin = value + 273


class Room:
    __match_args__ = ("kelvin",)
    heat = Celsius()

    def __init__(self, heat):
        self.heat = heat

    def __lt__(self, other):
        return self.kelvin < other.kelvin


class Hall(Room):
    pass


class Door:
    def __init__(self, room):
        self.room = room

    def __getattr__(self, name):
        return getattr(self.room, name)


class Visitor:
    def visit(self, node):
        return getattr(self, f"visit_{type(node).__name__}", self.other)(node)

    def visit_Room(self, node):
        return node.heat

    def visit_Porch(self, node):
        return -1

    def other(self, node):
        return 1000


def visit_all(nodes):
    visitor = Visitor()
    return sum(visitor.visit(nodes[turn % 2]) + Door(nodes[0]).heat + hasattr(nodes[1], "late") for turn in range(TURNS))


def size(subject):
    match subject:
        case Hall(kelvin):
            return kelvin
        case Room(heat=heat):
            return heat
        case [first, *others]:
            return first + len(others)
        case int(number):
            return number
    return 0


def sizes(subjects):
    return sum(size(subjects[turn % len(subjects)]) for turn in range(TURNS))


def ordered(a, b):
    return sum(((turn % 3, a) < (1, b)) + 2 * ((a, turn % 2) == (b, 1)) + 4 * ((a, b) > (b, a)) for turn in range(TURNS))


def tallied(keys):
    counts, seen = defaultdict(int), set()
    for turn in range(TURNS):
        key = keys[turn % len(keys)]
        counts[key] += key in seen and key in keys[:1]
        seen.add(key)
    return sorted(counts.values())


nodes = [Room(20), Hall(5)]
print(visit_all(nodes))
Hall.__name__ = "Porch"
nodes[1].late = True
print(visit_all(nodes))
Celsius.__get__ = lambda self, instance, owner: 1
print(visit_all(nodes))

print(sizes([*nodes, (1, 2), [3], 4, "text"]))
Room.__match_args__ = ("heat",)
print(sizes([*nodes, (1, 2, 3), [], True]))

print(ordered(1, 2), ordered(2.5, 2.5), ordered(math.nan, math.nan), ordered("b", "a"), ordered(*nodes))

print(tallied(nodes))
Room.__eq__ = lambda self, other: True
Room.__hash__ = lambda self: 1
print(tallied(nodes))
