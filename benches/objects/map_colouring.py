# Colours a map by backtracking, with constraints that prune domains and a trail that restores them.
class Domain:
    def __init__(self, size):
        self.bits = (1 << size) - 1

    def has(self, value):
        return self.bits >> value & 1 == 1

    def is_empty(self):
        return self.bits == 0


class Change:
    def __init__(self, domain):
        self.domain, self.bits = domain, domain.bits

    def undo(self):
        self.domain.bits = self.bits


class Trail:
    def __init__(self):
        self.changes = []

    def mark(self):
        return len(self.changes)

    def remove(self, domain, value):
        if domain.has(value):
            self.changes.append(Change(domain))
            domain.bits &= ~(1 << value)
        return not domain.is_empty()

    def back_to(self, mark):
        while len(self.changes) > mark:
            self.changes.pop().undo()


class Differs:
    def __init__(self, other):
        self.other = other

    def enforce(self, value, trail):
        return trail.remove(self.other.domain, value)


class IsNotNext:
    def __init__(self, other):
        self.other = other

    def enforce(self, value, trail):
        return trail.remove(self.other.domain, value + 1)


class Region:
    def __init__(self, colours):
        self.domain, self.constraints = Domain(colours), []

    def choose(self, value, trail):
        return all(constraint.enforce(value, trail) for constraint in self.constraints)


class Solver:
    def __init__(self, regions, colours):
        self.regions, self.colours, self.trail, self.tries = regions, colours, Trail(), 0

    def count_from(self, index):
        if index == len(self.regions):
            return 1
        found, region = 0, self.regions[index]
        for value in range(self.colours):
            if region.domain.has(value):
                self.tries += 1
                mark = self.trail.mark()
                if region.choose(value, self.trail):
                    found += self.count_from(index + 1)
                self.trail.back_to(mark)
        return found


def grid(width, height):
    regions = [Region(4) for _ in range(width * height)]
    for index, region in enumerate(regions):
        has_right, has_below = index % width + 1 < width, index + width < len(regions)
        if has_right:
            region.constraints.append(Differs(regions[index + 1]))
        if has_below:
            region.constraints.append(Differs(regions[index + width]))
        if has_right and has_below:
            region.constraints.append(IsNotNext(regions[index + width + 1]))
    return regions


found = tries = 0
for _ in range(12):
    solver = Solver(grid(4, 4), 4)
    found += solver.count_from(0)
    tries += solver.tries
print(found, tries)
