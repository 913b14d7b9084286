# Routers pass packets round a ring, over links with queues of their own.
class Dice:
    def __init__(self, seed):
        self.seed = seed

    def below(self, limit):
        self.seed = self.seed * 48271 % 2147483647
        return self.seed % limit


class Packet:
    def __init__(self, source, target, sent):
        self.source, self.target, self.sent, self.next = source, target, sent, None

    def arrive(self, router, time):
        router.route(Receipt(self.target, self.source, self.sent))


class Receipt(Packet):
    def arrive(self, router, time):
        router.round_trips.add(time - self.sent)


class Tally:
    def __init__(self):
        self.count = self.total = 0

    def add(self, amount):
        self.count += 1
        self.total += amount


class Queue:
    def __init__(self):
        self.first = self.last = None
        self.length = 0

    def __len__(self):
        return self.length

    def put(self, packet):
        if self.last is None:
            self.first = packet
        else:
            self.last.next = packet
        self.last = packet
        self.length += 1

    def take(self):
        packet = self.first
        self.first, packet.next = packet.next, None
        if self.first is None:
            self.last = None
        self.length -= 1
        return packet


class Link:
    def __init__(self, end):
        self.end, self.queue, self.dropped = end, Queue(), 0

    def send(self, packet):
        if len(self.queue) < 6:
            self.queue.put(packet)
        else:
            self.dropped += 1

    def tick(self, time):
        if self.queue:
            self.end.receive(self.queue.take(), time)


class Router:
    def __init__(self, address):
        self.address, self.links, self.round_trips = address, [], Tally()

    def route(self, packet):
        gap = (packet.target - self.address) % SIZE
        self.links[0 if gap < 4 else 1].send(packet)

    def receive(self, packet, time):
        if packet.target == self.address:
            packet.arrive(self, time)
        else:
            self.route(packet)


SIZE = 16
dice = Dice(5)
routers = [Router(address) for address in range(SIZE)]
for router in routers:
    router.links = [Link(routers[(router.address + step) % SIZE]) for step in (1, 4)]
links = [link for router in routers for link in router.links]
for time in range(1_500_000):
    for _ in range(4):
        router = routers[dice.below(SIZE)]
        router.receive(Packet(router.address, dice.below(SIZE), time), time)
    for link in links:
        link.tick(time)
print(sum(router.round_trips.total for router in routers), sum(link.dropped for link in links))
