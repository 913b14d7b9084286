# An AVL tree as an ordered map, with an in-order iterator.
class Node:
    def __init__(self, key, value):
        self.key, self.value = key, value
        self.left = self.right = None
        self.height = 1

    @staticmethod
    def height_of(node):
        return node.height if node else 0

    @property
    def balance(self):
        return Node.height_of(self.left) - Node.height_of(self.right)

    def update(self):
        self.height = 1 + max(Node.height_of(self.left), Node.height_of(self.right))
        return self

    def rotate_left(self):
        top = self.right
        self.right, top.left = top.left, self
        self.update()
        return top.update()

    def rotate_right(self):
        top = self.left
        self.left, top.right = top.right, self
        self.update()
        return top.update()

    def rebalance(self):
        if self.update().balance > 1:
            if self.left.balance < 0:
                self.left = self.left.rotate_left()
            return self.rotate_right()
        if self.balance < -1:
            if self.right.balance > 0:
                self.right = self.right.rotate_right()
            return self.rotate_left()
        return self


class TreeMap:
    def __init__(self):
        self.root = None

    def __setitem__(self, key, value):
        self.root = self._insert(self.root, key, value)

    def _insert(self, node, key, value):
        if node is None:
            return Node(key, value)
        if key < node.key:
            node.left = self._insert(node.left, key, value)
        elif key > node.key:
            node.right = self._insert(node.right, key, value)
        else:
            node.value = value
        return node.rebalance()

    def get(self, key, default=None):
        node = self.root
        while node and node.key != key:
            node = node.left if key < node.key else node.right
        return node.value if node else default

    def __iter__(self):
        path, node = [], self.root
        while path or node:
            while node:
                path.append(node)
                node = node.left
            node = path.pop()
            yield node.key, node.value
            node = node.right


seed, check = 1, 0
for _ in range(200):
    tree = TreeMap()
    for _ in range(20_000):
        seed = (seed * 1103515245 + 12345) % 2147483648
        tree[seed % 7919] = tree.get(seed % 7919, 0) + 1
    for key, value in tree:
        check = (check * 3 + key * value) % 1_000_003
print(check)
