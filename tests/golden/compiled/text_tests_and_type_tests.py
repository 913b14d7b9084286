"""Tests that were compiled for ASCII characters, or for a few classes, meet others."""


def classify(text):
    counts = [0] * 5
    for c in text:
        counts[0] += c.isdigit()
        counts[1] += c in "aé \t"
        counts[2] += "A" <= c <= "z"
        counts[3] += c in ("x", "xyz", "٣")
        counts[4] += int(c) if c.isdecimal() else c == "a longer text"
    return counts


print(classify([chr(n % 128) for n in range(100_000)] + ["é", "٣", "", "xyz", "12", "a longer text", "a longer texT"]))


class Animal:
    pass


class Dog(Animal):
    pass


class Stone:
    pass


def count_animals(things):
    return sum(1 for thing in things if isinstance(thing, Animal))


things = [Dog(), Stone(), 3, None, Animal()] * 20_000
print(count_animals(things))
things[1].__class__ = Dog
print(count_animals(things), count_animals([type("Poser", (), {"__class__": Dog})(), 1.5, "cat"]))
