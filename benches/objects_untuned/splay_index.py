# An index of bookings in a splay tree, whose keys are objects that compare themselves.
class Dice:
    def __init__(self, seed):
        self.seed = seed

    def below(self, limit):
        self.seed = self.seed * 48271 % 2147483647
        return self.seed % limit


class Slot:
    def __init__(self, day, room):
        self.day, self.room = day, room

    def compare_to(self, other):
        return self.day - other.day or self.room - other.room


class Node:
    def __init__(self, key, parent):
        self.key, self.parent, self.left, self.right, self.visits = key, parent, None, None, 0

    def is_left(self):
        return self.parent.left is self

    def set_left(self, child):
        self.left = child
        if child is not None:
            child.parent = self

    def set_right(self, child):
        self.right = child
        if child is not None:
            child.parent = self

    def rotate_up(self):
        parent = self.parent
        above = parent.parent
        if above is not None:
            if parent.is_left():
                above.left = self
            else:
                above.right = self
        if self.is_left():
            parent.set_left(self.right)
            self.set_right(parent)
        else:
            parent.set_right(self.left)
            self.set_left(parent)
        self.parent = above

    def splay(self):
        while self.parent is not None:
            if self.parent.parent is not None:
                (self.parent if self.is_left() == self.parent.is_left() else self).rotate_up()
            self.rotate_up()
        return self


class Index:
    def __init__(self):
        self.root, self.size = Node(Slot(0, 0), None), 1

    def new_node(self, key, parent):
        self.size += 1
        return Node(key, parent)

    def entry(self, key):
        node = self.root
        while order := key.compare_to(node.key):
            if order < 0:
                if node.left is None:
                    node.left = self.new_node(key, node)
                node = node.left
            else:
                if node.right is None:
                    node.right = self.new_node(key, node)
                node = node.right
        self.root = node.splay()
        return node


dice, index = Dice(23), Index()
busiest = 0
for turn in range(5_600_000):
    entry = index.entry(Slot((turn // 500 + dice.below(30)) % 365, dice.below(20)))
    entry.visits += 1
    busiest = max(busiest, entry.visits)
print(index.size, busiest)
