# Actors with mailboxes trade messages under a round-robin scheduler.
from collections import deque


class Deposit:
    def __init__(self, amount):
        self.amount = amount

    def deliver_to(self, actor):
        actor.on_deposit(self.amount)


class Query:
    def __init__(self, asker):
        self.asker = asker

    def deliver_to(self, actor):
        self.asker.send(Reply(actor, actor.balance))


class Reply:
    def __init__(self, sender, balance):
        self.sender, self.balance = sender, balance

    def deliver_to(self, actor):
        actor.on_reply(self.sender, self.balance)


class Actor:
    def __init__(self, system, balance):
        self.system, self.balance, self.mailbox, self.neighbour = system, balance, deque(), None

    def send(self, message):
        if not self.mailbox:
            self.system.ready.append(self)
        self.mailbox.append(message)

    def run(self):
        while self.mailbox:
            self.system.delivered += 1
            self.mailbox.popleft().deliver_to(self)

    def on_deposit(self, amount):
        self.balance += amount
        self.neighbour.send(Query(self))

    def on_reply(self, sender, balance):
        share = self.share_of(self.balance - balance)
        self.balance -= share
        sender.send(Deposit(share))


class Generous(Actor):
    def share_of(self, lead):
        return lead // 2 + 3


class Thrifty(Actor):
    def share_of(self, lead):
        return max(0, lead // 5)


class System:
    def __init__(self, count):
        self.ready, self.delivered = deque(), 0
        self.actors = [(Generous if index % 3 else Thrifty)(self, index * index % 1000) for index in range(count)]
        for index, actor in enumerate(self.actors):
            actor.neighbour = self.actors[(index + 7) % count]

    def run(self, messages):
        while self.delivered < messages:
            self.ready.popleft().run()


system = System(200)
for actor in system.actors[::4]:
    actor.send(Deposit(10))
system.run(70_000_000)
print(system.delivered, sum(index * actor.balance for index, actor in enumerate(system.actors)))
