# Disks serve queues of requests, each by its own policy.
class Dice:
    def __init__(self, seed):
        self.seed = seed

    def below(self, limit):
        self.seed = self.seed * 48271 % 2147483647
        return self.seed % limit


class Request:
    def __init__(self, track, issued):
        self.track, self.issued = track, issued

    def distance_from(self, track):
        return abs(self.track - track)


class Policy:
    def choose(self, disk):
        best = None
        for request in disk.waiting:
            if best is None or self.cost(disk, request) < self.cost(disk, best):
                best = request
        return best


class FirstCome(Policy):
    def cost(self, disk, request):
        return request.issued


class Nearest(Policy):
    def cost(self, disk, request):
        return request.distance_from(disk.head)


class Sweep(Nearest):
    def cost(self, disk, request):
        return super().cost(disk, request) + (0 if request.track >= disk.head else 1000)


class Disk:
    def __init__(self, policy):
        self.policy, self.waiting = policy, []
        self.head = self.clock = self.delay = 0

    def submit(self, track):
        self.waiting.append(Request(track, self.clock))

    def is_busy(self):
        return len(self.waiting) > 11

    def serve(self):
        request = self.policy.choose(self)
        self.waiting.remove(request)
        self.clock += 1 + request.distance_from(self.head)
        self.head = request.track
        self.delay += self.clock - request.issued


dice = Dice(7)
disks = [Disk(FirstCome()), Disk(Nearest()), Disk(Sweep())]
for _ in range(4_100_000):
    track = dice.below(500)
    for disk in disks:
        disk.submit(track)
        if disk.is_busy():
            disk.serve()
print([disk.delay for disk in disks])
