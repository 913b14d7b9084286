import copy
from enum import Enum, IntEnum, StrEnum, auto, unique


class Color(Enum):
    RED = 1
    GREEN = auto()
    CRIMSON = 1
    name = 7

    def lower(self):
        return self.name.lower()


print(list(Color), Color(2), Color["CRIMSON"], Color.name.name, Color.RED.lower(), len(Color), Color)
print(list(Color.__members__), 2 in Color, copy.deepcopy(Color.RED) is Color.RED, f"{Color.RED:>12}")


class Planet(Enum):
    EARTH = (5.97e24, 6.37e6)
    LISTED = [1], 2

    def __init__(self, mass, radius):
        self.mass = mass


class Coded(Enum):
    def __new__(cls, code, label):
        made = object.__new__(cls)
        made._value_, made.label = code, label
        return made

    OK = 200, "fine"


class Level(IntEnum):
    LOW = auto()
    HIGH = auto()


class Word(StrEnum):
    YES = auto()


class Mixed(str, Enum):
    A = "a"


print(Planet.EARTH.mass, Planet([1], 2), Coded(200).label, repr(Coded.OK))
print(Level.LOW + 1, Level.HIGH, repr(Level.HIGH), f"{Level.LOW:03}", sorted(Level, reverse=True))
print(Word.YES, repr(Word.YES), Word("yes") == "yes", Mixed.A, f"{Mixed.A}", Mixed.A.upper())
print(list(Enum("Made", "X Y", start=5)), list(Enum("Pairs", {"P": "p"})))
for slip in (
    lambda: Color(9),
    lambda: Color["BLUE"],
    lambda: setattr(Color, "RED", 2),
    lambda: setattr(Color.RED, "value", 2),
    lambda: unique(Color),
    lambda: Color.RED < Color.GREEN,
):
    try:
        slip()
    except Exception as error:
        print(type(error).__name__, error)
