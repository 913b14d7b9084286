"""Compress a text with a Huffman code, and read it back bit by bit."""

import heapq
from collections import Counter, namedtuple

Tree = namedtuple("Tree", "symbol left right")


def build(text):
    heap = [(count, n, Tree(symbol, None, None)) for n, (symbol, count) in enumerate(Counter(text).items())]
    heapq.heapify(heap)
    made = len(heap)
    while len(heap) > 1:
        a, b = heapq.heappop(heap), heapq.heappop(heap)
        heapq.heappush(heap, (a[0] + b[0], made, Tree(None, a[2], b[2])))
        made += 1
    return heap[0][2]


def codes(tree, prefix=""):
    if tree.symbol is not None:
        return {tree.symbol: prefix}
    return {**codes(tree.left, prefix + "0"), **codes(tree.right, prefix + "1")}


def decode(bits, root):
    symbols, node = [], root
    for bit in bits:
        node = node.right if bit == "1" else node.left
        if node.symbol is not None:
            symbols.append(node.symbol)
            node = root
    return "".join(symbols)


text = "".join(f"Order {n * 7919 % 10007}: {n % 13} crates to dock {'ABCDE'[n % 5]}.\n" for n in range(60_000))
tree = build(text)
table = codes(tree)
bits = "".join(table[symbol] for symbol in text)
print(len(text), "characters in", len(bits) // 8, "bytes;", decode(bits, tree) == text)
