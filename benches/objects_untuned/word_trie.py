# A trie of words, searched for those within a few edits of another.
class Dice:
    def __init__(self, seed):
        self.seed = seed

    def below(self, limit):
        self.seed = self.seed * 48271 % 2147483647
        return self.seed % limit


class Row:
    def __init__(self, word, costs):
        self.word, self.costs = word, costs

    def after(self, letter):
        costs = [self.costs[0] + 1]
        for index, wanted in enumerate(self.word):
            costs.append(min(costs[index] + 1, self.costs[index + 1] + 1, self.costs[index] + (wanted != letter)))
        return Row(self.word, costs)

    def distance(self):
        return self.costs[-1]

    def may_reach(self, limit):
        return min(self.costs) <= limit


class Match:
    def __init__(self, word, distance):
        self.word, self.distance = word, distance

    def __lt__(self, other):
        return (self.distance, self.word) < (other.distance, other.word)


class Node:
    def __init__(self):
        self.children, self.word = {}, None

    def child(self, letter):
        if letter not in self.children:
            self.children[letter] = Node()
        return self.children[letter]

    def search(self, row, limit, matches):
        if self.word is not None and row.distance() <= limit:
            matches.append(Match(self.word, row.distance()))
        if row.may_reach(limit):
            for letter, child in self.children.items():
                child.search(row.after(letter), limit, matches)


class Trie:
    def __init__(self):
        self.root = Node()

    def add(self, word):
        node = self.root
        for letter in word:
            node = node.child(letter)
        node.word = word

    def near(self, word, limit):
        matches = []
        self.root.search(Row(word, list(range(len(word) + 1))), limit, matches)
        return sorted(matches)


def invent(dice):
    return "".join("bdklmnrst"[dice.below(9)] + "aeiou"[dice.below(5)] for _ in range(2 + dice.below(3)))


dice, trie = Dice(3), Trie()
for _ in range(4000):
    trie.add(invent(dice))
print(sum(len(match.word) for _ in range(2900) for match in trie.near(invent(dice), 2)[:3]))
