# Backtracking with forward checking, over variables and constraints that are objects.
class Failure(Exception):
    pass


class Variable:
    def __init__(self, size):
        self.domain = set(range(size))
        self.value = None
        self.constraints = []

    def is_free(self):
        return self.value is None

    def exclude(self, value, trail):
        if value in self.domain:
            self.domain.remove(value)
            trail.append((self, value))
            if not self.domain:
                raise Failure


class Constraint:
    def __init__(self, first, second):
        self.first, self.second = first, second
        first.constraints.append(self)
        second.constraints.append(self)

    def other(self, variable):
        return self.second if variable is self.first else self.first

    def propagate(self, variable, trail):
        other = self.other(variable)
        if other.is_free():
            for value in self.forbidden(variable.value):
                other.exclude(value, trail)


class Different(Constraint):
    def forbidden(self, value):
        return (value,)


class NotApart(Constraint):
    def __init__(self, first, second, distance):
        super().__init__(first, second)
        self.distance = distance

    def forbidden(self, value):
        return value - self.distance, value + self.distance


class Solver:
    def __init__(self, variables):
        self.variables = variables

    def count(self):
        free = [variable for variable in self.variables if variable.is_free()]
        if not free:
            return 1
        variable, found = min(free, key=lambda it: len(it.domain)), 0
        for value in sorted(variable.domain):
            variable.value, trail = value, []
            try:
                for constraint in variable.constraints:
                    constraint.propagate(variable, trail)
                found += self.count()
            except Failure:
                pass
            for other, removed in trail:
                other.domain.add(removed)
        variable.value = None
        return found


queens = [Variable(12) for _ in range(12)]
for row, queen in enumerate(queens):
    for distance, later in enumerate(queens[row + 1 :], 1):
        Different(queen, later)
        NotApart(queen, later, distance)
print([Solver(queens).count() for _ in range(3)])
