# A sort asks the same questions as CPython's, so keys that contradict each other come out in the same order.
import random

dice = random.Random(5)


class Fickle:
    asked = 0

    def __init__(self, number):
        self.number = number

    def __lt__(self, other):
        Fickle.asked = hash((Fickle.asked, self.number, other.number))
        return (self.number < other.number) != (Fickle.asked % 97 < lies)


for size in 64, 65, 130, 500, 1500:
    for lies in 0, 1, 10, 48:
        runs = [sorted(dice.sample(range(start, start + 900), dice.randint(1, 200))) for start in range(3000, 0, -150)]
        dice.shuffle(runs)
        for numbers in sum(runs, [])[:size], dice.choices(range(9), k=size), dice.sample(range(size), size):
            order = hash(tuple(each.number for each in sorted(map(Fickle, numbers))))
            print(size, lies, Fickle.asked, order)
values = [dice.random() if index % 37 else float("nan") for index in range(300)]
print([index for index, value in enumerate(sorted(values)) if value != value])
print(hash(tuple(sorted([frozenset(dice.sample(range(6), dice.randint(0, 4))) for _ in range(300)], reverse=True))))
