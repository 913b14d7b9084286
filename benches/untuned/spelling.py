"""Suggest the nearest words of a made-up dictionary by edit distance."""

import itertools

SYLLABLES = ["ka", "lo", "mi", "ren", "sto", "vu", "pra", "n", "dex", "o"]
WORDS = sorted({"".join(parts) for parts in itertools.product(SYLLABLES, repeat=3)})


def distance(a, b):
    previous = list(range(len(b) + 1))
    for i, x in enumerate(a, 1):
        current = [i]
        for j, y in enumerate(b, 1):
            current.append(min(previous[j] + 1, current[-1] + 1, previous[j - 1] + (x != y)))
        previous = current
    return previous[-1]


def misspell(word, n):
    at = n % len(word)
    return word[:at] + "eaqz"[n % 4] + word[at + n % 3 :]


right = 0
for n, word in enumerate(WORDS[::8]):
    typed = misspell(word, n)
    right += min(WORDS, key=lambda known: distance(typed, known)) == word
print(right, "of", len(WORDS[::8]), "corrected")
