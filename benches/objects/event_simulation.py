# Customers pass through a network of service stations, driven by a heap of events.
import heapq
from collections import deque


class Dice:
    def __init__(self, seed):
        self.state = seed

    def roll(self, sides):
        self.state = (self.state * 48271) % 2147483647
        return self.state % sides


class Event:
    def __init__(self, time, station):
        self.time, self.station = time, station

    def __lt__(self, other):
        return self.time < other.time


class Arrival(Event):
    def happen(self, world):
        self.station.admit(Customer(self.time), world)
        world.plan(Arrival(self.time + 3 + world.dice.roll(20), self.station))


class Departure(Event):
    def happen(self, world):
        customer = self.station.release(world)
        customer.visits += 1
        if customer.visits < 4:
            world.stations[world.dice.roll(len(world.stations))].admit(customer, world)
        else:
            world.waited += self.time - customer.born


class Customer:
    def __init__(self, born):
        self.born, self.visits = born, 0


class Station:
    def __init__(self, slowness):
        self.slowness, self.line = slowness, deque()

    def serve(self, world):
        world.plan(Departure(world.now + 1 + world.dice.roll(self.slowness), self))

    def admit(self, customer, world):
        self.line.append(customer)
        if len(self.line) == 1:
            self.serve(world)

    def release(self, world):
        customer = self.line.popleft()
        if self.line:
            self.serve(world)
        return customer


class World:
    def __init__(self):
        self.dice, self.events, self.now, self.waited = Dice(7), [], 0, 0
        self.stations = [Station(6 + k % 5) for k in range(12)]

    def plan(self, event):
        heapq.heappush(self.events, event)

    def run(self, until):
        while self.now < until:
            event = heapq.heappop(self.events)
            self.now = event.time
            event.happen(self)


world = World()
for station in world.stations[:4]:
    world.plan(Arrival(0, station))
world.run(4_000_000)
print(world.waited)
