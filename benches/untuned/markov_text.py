"""Learn which word follows each pair, babble, and wrap the result to a width."""

import random

random.seed(11)
VOCABULARY = [a + b + c for a in "bdfklmst" for b in "aeiou" for c in ("n", "r", "x", "ll")]
corpus = [VOCABULARY[int(random.random() ** 3 * len(VOCABULARY))] for _ in range(500_000)]

followers = {}
for first, second, third in zip(corpus, corpus[1:], corpus[2:]):
    followers.setdefault((first, second), []).append(third)


def babble(count):
    state = tuple(corpus[:2])
    for n in range(count):
        word = random.choice(followers.get(state) or VOCABULARY)
        state = (state[1], word)
        yield word.capitalize() if n % 9 == 0 else word + "." if n % 9 == 8 else word


def wrap(words, width):
    line = []
    for word in words:
        if sum(map(len, line)) + len(line) + len(word) > width:
            yield " ".join(line)
            line = []
        line.append(word)
    yield " ".join(line)


lines = list(wrap(babble(400_000), 60))
print(len(followers), "pairs,", len(lines), "lines")
print(lines[-2])
