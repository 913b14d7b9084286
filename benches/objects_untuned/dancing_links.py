# Counts Langford pairings as exact covers, on a grid of doubly linked nodes.
class Node:
    def __init__(self, column):
        self.column = column
        self.left = self.right = self.up = self.down = self

    def join_row(self, first):
        self.left, self.right = first.left, first
        self.relink_sideways()

    def unlink_sideways(self):
        self.left.right, self.right.left = self.right, self.left

    def relink_sideways(self):
        self.left.right = self.right.left = self

    def unlink(self):
        self.up.down, self.down.up = self.down, self.up
        self.column.size -= 1

    def relink(self):
        self.up.down = self.down.up = self
        self.column.size += 1

    def rightwards(self):
        node = self.right
        while node is not self:
            yield node
            node = node.right

    def leftwards(self):
        node = self.left
        while node is not self:
            yield node
            node = node.left


class Column(Node):
    def __init__(self):
        super().__init__(self)
        self.size = 0

    def add(self):
        node = Node(self)
        node.up, node.down = self.up, self
        node.relink()
        return node

    def cover(self):
        self.unlink_sideways()
        row = self.down
        while row is not self:
            for node in row.rightwards():
                node.unlink()
            row = row.down

    def uncover(self):
        row = self.up
        while row is not self:
            for node in row.leftwards():
                node.relink()
            row = row.up
        self.relink_sideways()


class Matrix:
    def __init__(self, width):
        self.root = Column()
        self.columns = [Column() for _ in range(width)]
        for column in self.columns:
            column.join_row(self.root)

    def add_row(self, *places):
        first, *others = [self.columns[place].add() for place in places]
        for node in others:
            node.join_row(first)

    def count(self):
        if self.root.right is self.root:
            return 1
        column = min(self.root.rightwards(), key=lambda column: column.size)
        column.cover()
        found = 0
        row = column.down
        while row is not column:
            for node in row.rightwards():
                node.column.cover()
            found += self.count()
            for node in row.leftwards():
                node.column.uncover()
            row = row.down
        column.uncover()
        return found


def pairings(pairs):
    matrix = Matrix(3 * pairs)
    for number in range(pairs):
        for start in range(2 * pairs - number - 2):
            matrix.add_row(number, pairs + start, pairs + start + number + 2)
    return matrix.count()


print(sum(pairings(7 + turn % 3) for turn in range(400)))
