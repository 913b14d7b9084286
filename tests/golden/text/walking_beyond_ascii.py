# Loops, indices and slices agree for characters of every width, on both sides of each word of bytes.
import copy

for size in (0, 1, 7, 8, 9, 17, 33, 70):
    letters = [("a", "ž", "€", "🐍", "\ud800", "b", "ÿ")[n * n % 11 % 7] for n in range(size)]
    text = "".join(letters)
    spans = [(start, stop) for start in range(size + 1) for stop in range(size + 1)]
    print(
        list(text) == letters,
        [text[n] for n in reversed(range(size))] == letters[::-1],
        all(list(text[a:b]) == letters[a:b] and len(text[a:b]) == len(letters[a:b]) for a, b in spans),
    )

walk = iter("žluť€🐍!")
print(next(walk), next(walk), walk.__length_hint__(), walk.__reduce__()[2], list(copy.copy(walk)))
walk.__setstate__(5)
print(list(walk), walk.__length_hint__())
