# A small database runs plans whose operators pull rows from one another.
class Column:
    def __init__(self, index):
        self.index = index

    def value_in(self, row):
        return row[self.index]


class Constant:
    def __init__(self, value):
        self.value = value

    def value_in(self, row):
        return self.value


class Binary:
    def __init__(self, left, right):
        self.left, self.right = left, right

    def value_in(self, row):
        return self.combine(self.left.value_in(row), self.right.value_in(row))


class Less(Binary):
    def combine(self, left, right):
        return left < right


class Times(Binary):
    def combine(self, left, right):
        return left * right


class Scan:
    def __init__(self, rows):
        self.rows, self.position = rows, 0

    def next_row(self):
        if self.position == len(self.rows):
            return None
        self.position += 1
        return self.rows[self.position - 1]


class Where:
    def __init__(self, source, test):
        self.source, self.test = source, test

    def next_row(self):
        row = self.source.next_row()
        while row is not None and not self.test.value_in(row):
            row = self.source.next_row()
        return row


class Join:
    def __init__(self, source, key, index):
        self.source, self.key, self.index = source, key, index

    def next_row(self):
        row = self.source.next_row()
        return None if row is None else row + self.index[self.key.value_in(row)]


class Total:
    def __init__(self):
        self.count = self.sum = 0

    def add(self, amount):
        self.count += 1
        self.sum += amount


class GroupBy:
    def __init__(self, source, key, amount):
        self.source, self.key, self.amount = source, key, amount

    def run(self):
        totals = {}
        while (row := self.source.next_row()) is not None:
            key = self.key.value_in(row)
            if key not in totals:
                totals[key] = Total()
            totals[key].add(self.amount.value_in(row))
        return totals


products = {number: (("tools", "toys", "books", "food")[number % 4], 3 + number * 7 % 40) for number in range(300)}
orders = [(number, number * 31 % 300, 1 + number * number % 17) for number in range(5000)]
check = 0
for turn in range(24_000):
    small = Where(Scan(orders), Less(Column(2), Constant(4 + turn % 12)))
    plan = GroupBy(Join(small, Column(1), products), Column(3), Times(Column(2), Column(4)))
    check += sum(len(name) * total.sum + total.count for name, total in plan.run().items())
print(check)
