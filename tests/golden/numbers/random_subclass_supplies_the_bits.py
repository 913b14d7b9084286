import random


class Halves(random.Random):
    def random(self):
        return 0.5


class Ones(random.Random):
    def getrandbits(self, k):
        return 1


for generator in Halves(), Ones():
    items = list("abcd")
    generator.shuffle(items)
    print(generator.randrange(10), generator.choice("xyz"), items)
