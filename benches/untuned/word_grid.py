"""Find the words of a trie in a grid of letters, and match file names against wildcards."""


class Trie:
    def __init__(self):
        self.children = {}
        self.word = None

    def insert(self, word):
        node = self
        for letter in word:
            if letter not in node.children:
                node.children[letter] = Trie()
            node = node.children[letter]
        node.word = word


def find_words(grid, trie):
    found, size = set(), len(grid)

    def visit(row, col, node, path):
        node = node.children.get(grid[row][col])
        if node is None:
            return
        if node.word:
            found.add(node.word)
        path.add((row, col))
        for r in range(max(row - 1, 0), min(row + 2, size)):
            for c in range(max(col - 1, 0), min(col + 2, size)):
                if (r, c) not in path:
                    visit(r, c, node, path)
        path.remove((row, col))

    for row in range(size):
        for col in range(size):
            visit(row, col, trie, set())
    return found


def matches(pattern, name):
    if not pattern:
        return not name
    if pattern[0] == "*":
        return matches(pattern[1:], name) or bool(name) and matches(pattern, name[1:])
    return bool(name) and pattern[0] in ("?", name[0]) and matches(pattern[1:], name[1:])


LETTERS = "etaoinsr"
trie = Trie()
for n in range(40_000):
    code = n * 2654435761 % 8**8
    trie.insert("".join(LETTERS[code >> 3 * k & 7] for k in range(5 + n % 4)))
grid = [[LETTERS[(r * r * 5 + c * 3 + r * c // 3) % 8] for c in range(16)] for r in range(16)]
words = sorted(find_words(grid, trie))
print(len(words), "words;", [sum(matches(p, word) for word in words) for p in ("*t*a*", "e?o*", "*s*s*r", "*")])
