# Cells with formulas, recomputed lazily when something that they depend on changes.
class Cell:
    def __init__(self):
        self.dependents = []

    def invalidate(self):
        for cell in self.dependents:
            cell.mark_stale()


class Input(Cell):
    def __init__(self, value):
        super().__init__()
        self._value = value

    @property
    def value(self):
        return self._value

    @value.setter
    def value(self, value):
        self._value = value
        self.invalidate()


class Formula(Cell):
    def __init__(self, *sources):
        super().__init__()
        self.sources, self.is_stale, self.cached = sources, True, None
        for source in sources:
            source.dependents.append(self)

    def mark_stale(self):
        if not self.is_stale:
            self.is_stale = True
            self.invalidate()

    @property
    def value(self):
        if self.is_stale:
            self.cached, self.is_stale = self.compute(), False
        return self.cached


class Total(Formula):
    def compute(self):
        return sum(source.value for source in self.sources) % 10007


class Largest(Formula):
    def compute(self):
        return max(source.value for source in self.sources)


class Difference(Formula):
    def compute(self):
        first, second, _ = self.sources
        return abs(first.value - second.value)


row = inputs = [Input(k) for k in range(24)]
for depth in range(8):
    row = [(Total, Largest, Difference)[(k + depth) % 3](*row[k : k + 3]) for k in range(len(row) - 2)]
check = 0
for step in range(700_000):
    inputs[step * 7 % 24].value = step % 1000
    for cell in row:
        check += cell.value
print(check)
