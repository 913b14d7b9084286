# Tasks of several kinds pass packets to each other under a priority scheduler.
class Packet:
    def __init__(self, target, value):
        self.link = None
        self.target = target
        self.value = value


class Queue:
    def __init__(self):
        self.first = self.last = None

    def is_empty(self):
        return self.first is None

    def put(self, packet):
        packet.link = None
        if self.is_empty():
            self.first = packet
        else:
            self.last.link = packet
        self.last = packet

    def take(self):
        packet = self.first
        self.first = packet.link
        return packet


class Task:
    def __init__(self, scheduler, peer):
        self.scheduler = scheduler
        self.peer = peer
        self.inbox = Queue()
        self.runs = 0

    def is_ready(self):
        return not self.inbox.is_empty()

    def run(self):
        self.runs += 1
        self.handle(self.inbox.take())

    def forward(self, packet):
        packet.target = self.peer
        self.scheduler.send(packet)


class Scrambler(Task):
    def handle(self, packet):
        packet.value = (packet.value * 31 + 7) % 10007
        self.forward(packet)


class Copier(Task):
    def handle(self, packet):
        self.forward(Packet(self.peer, packet.value + 1))


class Router(Task):
    def handle(self, packet):
        packet.target = packet.value % len(self.scheduler.tasks)
        packet.value += self.runs & 3
        self.scheduler.send(packet)


class Meter(Task):
    def __init__(self, scheduler, peer):
        super().__init__(scheduler, peer)
        self.total = 0

    def handle(self, packet):
        self.total += packet.value
        self.forward(packet)


class Scheduler:
    def __init__(self, kinds):
        self.tasks = [kind(self, (place + 1) % len(kinds)) for place, kind in enumerate(kinds)]

    def send(self, packet):
        self.tasks[packet.target].inbox.put(packet)

    def step(self):
        for task in self.tasks:
            if task.is_ready():
                task.run()


scheduler = Scheduler([Scrambler, Copier, Meter, Router, Scrambler, Meter, Copier, Router])
for number in range(6):
    scheduler.send(Packet(number, number))
for _ in range(9_000_000):
    scheduler.step()
print([task.runs for task in scheduler.tasks], scheduler.tasks[2].total)
