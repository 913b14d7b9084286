"""What `re` makes of seeded random patterns and texts. Each seed gives one pattern and five texts.

With no arguments it prints digests. Given a first and a last seed, it prints a line for each pair, to be compared
with what CPython prints.
"""

import hashlib
import re
import sys

ALPHABETS = ["ab", "abc", "aAbB1 \n", "ab1_ .-\n", "aé b\n", "aéÉ1٣ ’", "kKKsSſiIİıσςΣß", "a中😀\ud800\uf000 \x1c\xa0"]
ANCHORS = ["^", "$", r"\A", r"\Z", r"\b", r"\B"]
CATEGORIES = [r"\d", r"\w", r"\s", r"\D", r"\W", r"\S"]
COUNTS = ["*", "+", "?", "*", "+", "?", "{2}", "{0}", "{1}", "{0,2}", "{1,3}", "{2,}", "{2,3}"]
GROUPS = ["(", "(", "(", "(?:", "(?:", "(?:", "(?>", "(?=", "(?!", "(?i:", "(?-i:", "(?s:", "(?m:"]


class Generator:
    def __init__(self, seed):
        self.state = seed * 2654435761 + 1
        self.alphabet = self.pick(ALPHABETS)
        self.opened = 0
        self.closed = []
        self.loops = 0

    def below(self, limit):
        self.state = (self.state * 6364136223846793005 + 1442695040888963407) % 2**64
        return (self.state >> 33) % limit

    def pick(self, options):
        return options[self.below(len(options))]

    def several(self, make, fewest, most):
        return [make() for _ in range(fewest + self.below(most - fewest + 1))]

    def literal(self):
        return re.escape(self.pick(self.alphabet))

    def member(self):
        kind = self.below(5)
        if kind == 0:
            return "-".join(map(re.escape, sorted([self.pick(self.alphabet), self.pick(self.alphabet)])))
        return self.pick(CATEGORIES) if kind == 1 else self.literal()

    def character(self):
        kind = self.below(10)
        if kind < 2:
            return self.pick(["[", "[", "[^"]) + "".join(self.several(self.member, 1, 3)) + "]"
        return "." if kind == 2 else self.pick(CATEGORIES) if kind < 5 else self.literal()

    def word(self):
        return "".join(self.several(self.literal if self.below(8) else self.character, self.below(20) > 0, 4))

    def group(self, depth):
        opener = self.pick(GROUPS)
        self.opened += opener == "("
        number = self.opened
        if self.below(8) == 0 and self.loops < 2:
            inside = "|".join(self.several(self.word, 8, 30))
        else:
            inside = "|".join(self.several(lambda: self.sequence(depth - 1), 1, self.pick([1, 2, 2, 5])))
        if opener == "(":
            self.closed.append(number)
        return opener + inside + ")"

    def item(self, depth):
        kind = self.below(24)
        if kind < 2:
            return self.pick(ANCHORS)
        # Deeper repeats, or long texts for long patterns, can keep CPython busy for minutes.
        is_repeated = self.below(5) < 2 and self.loops < 3
        self.loops += is_repeated
        if kind == 2:
            atom = self.pick(["(?<=", "(?<!"]) + "".join(self.several(self.character, 1, 2)) + ")"
        elif kind == 3 and self.closed:
            atom = f"(?:\\{self.pick(self.closed)})"
        elif kind == 4 and self.closed and depth:
            atom = f"(?({self.pick(self.closed)}){self.sequence(depth - 1)}|{self.sequence(depth - 1)})"
        else:
            atom = self.group(depth) if kind < 12 and depth else self.character()
        self.loops -= is_repeated
        return atom + (self.pick(COUNTS) + self.pick(["", "", "", "", "?", "?", "+"]) if is_repeated else "")

    def sequence(self, depth):
        return "".join(self.several(lambda: self.item(depth), self.below(8) > 0, 3))

    def pattern(self):
        flags = "".join(flag for flag in "imsa" if self.below(5) == 0)
        depth = self.pick([0, 1, 1, 2, 2, 3])
        return (f"(?{flags})" if flags else "") + "".join(self.several(lambda: self.sequence(depth), 1, 2))

    def text(self):
        return "".join(self.several(lambda: self.pick(self.alphabet), 0, 9))


def describe(found):
    return found and (found.regs, found.lastindex)


def try_seed(seed):
    random = Generator(seed)
    as_bytes = random.below(8) == 0
    convert = (lambda text: text.encode("utf-8", "surrogatepass")) if as_bytes else str
    source = convert(random.pattern())
    try:
        pattern = re.compile(source)
    except re.error as error:
        yield ascii((seed, source, error.msg))
        return
    for _ in range(5):
        text = convert(random.text())[: 10 if len(source) < 60 else 6 if len(source) < 120 else 3]
        window = sorted([random.below(11), random.below(11)])
        found = [pattern.match(text), pattern.fullmatch(text), pattern.search(text, *window), *pattern.finditer(text)]
        yield ascii((seed, source, text, window, [describe(each) for each in found]))


def lines(first, last):
    return "\n".join(line for seed in range(first, last) for line in try_seed(seed))


if sys.argv[1:]:
    print(lines(*map(int, sys.argv[1:])))
else:
    for first in range(0, 600, 100):
        print(first, first + 100, hashlib.md5(lines(first, first + 100).encode()).hexdigest())
