# A processor's caches as a chain of levels, each with sets of lines and a policy for eviction.
class Line:
    def __init__(self):
        self.tag, self.used_at, self.uses, self.is_dirty = -1, 0, 0, False

    def fill(self, tag):
        self.tag, self.uses, self.is_dirty = tag, 0, False

    def touch(self, now, is_write):
        self.used_at = now
        self.uses += 1
        self.is_dirty = self.is_dirty or is_write


class Policy:
    def victim(self, lines):
        worst = lines[0]
        for line in lines:
            if self.worth(line) < self.worth(worst):
                worst = line
        return worst


class LeastRecent(Policy):
    def worth(self, line):
        return line.used_at


class LeastUsed(Policy):
    def worth(self, line):
        return line.used_at + 50 * min(line.uses, 8)


class Memory:
    def access(self, request):
        return 200


class Request:
    def __init__(self, block, is_write):
        self.block, self.is_write = block, is_write


class Cache:
    def __init__(self, sets, ways, delay, policy, below):
        self.sets = [[Line() for _ in range(ways)] for _ in range(sets)]
        self.delay, self.policy, self.below, self.clock, self.misses = delay, policy, below, 0, 0

    def find(self, lines, tag):
        for line in lines:
            if line.tag == tag:
                return line
        return None

    def access(self, request):
        self.clock += 1
        lines, cycles = self.sets[request.block % len(self.sets)], self.delay
        line = self.find(lines, request.block)
        if line is None:
            self.misses += 1
            line = self.policy.victim(lines)
            if line.is_dirty:
                self.below.access(Request(line.tag, True))
            cycles += self.below.access(Request(request.block, False))
            line.fill(request.block)
        line.touch(self.clock, request.is_write)
        return cycles


class Stride:
    def __init__(self, start, step, span, writes):
        self.start, self.step, self.span, self.writes, self.offset = start, step, span, writes, 0

    def next_request(self):
        self.offset = (self.offset + self.step) % self.span
        return Request((self.start + self.offset) // 64, self.writes)


second = Cache(256, 8, 12, LeastUsed(), Memory())
first = Cache(32, 4, 3, LeastRecent(), second)
streams = [Stride(0, 8, 4000, False), Stride(1 << 20, 24, 90_000, True), Stride(1 << 24, 4168, 700_001, False)]
cycles = 0
for _ in range(7_000_000):
    for stream in streams:
        cycles += first.access(stream.next_request())
print(cycles, first.misses, second.misses)
