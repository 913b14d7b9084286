import random

for seed in 42, -(2**100), 1.5, "text":
    random.seed(seed)
    deck = list(range(8))
    random.shuffle(deck)
    print(random.random(), random.getrandbits(70), random.randint(1, 6), random.randrange(9, -(10**25), -4), deck)
    print(random.choice("abc"), random.sample(deck, 3), random.sample(range(999), 3), random.choices("ab", [1, 3], k=5))
    draws = random.gauss(), random.normalvariate(), random.betavariate(0.5, 3), random.vonmisesvariate(0, 2)
    print([round(x, 9) for x in draws], random.binomialvariate(500, 0.3), random.randbytes(3))
