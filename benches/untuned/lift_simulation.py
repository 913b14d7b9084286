"""Simulate the lifts of an office block, tick by tick."""

from dataclasses import dataclass, field
from enum import Enum

FLOORS = 20


class Motion(Enum):
    IDLE = 0
    UP = 1
    DOWN = -1


@dataclass
class Rider:
    start: int
    goal: int
    arrived: int


@dataclass
class Lift:
    floor: int = 0
    motion: Motion = Motion.IDLE
    riders: list = field(default_factory=list)

    @property
    def is_full(self):
        return len(self.riders) >= 8

    def step(self, queues, now, trips):
        trips.extend(now - rider.arrived for rider in self.riders if rider.goal == self.floor)
        self.riders = [rider for rider in self.riders if rider.goal != self.floor]
        while queues[self.floor] and not self.is_full:
            self.riders.append(queues[self.floor].pop(0))
        stops = [rider.goal for rider in self.riders] or [floor for floor, queue in enumerate(queues) if queue]
        if not stops:
            self.motion = Motion.IDLE
        elif not any((stop - self.floor) * self.motion.value > 0 for stop in stops):
            self.motion = Motion.UP if stops[0] > self.floor else Motion.DOWN
        self.floor = min(max(self.floor + self.motion.value, 0), FLOORS - 1)


def simulate(ticks):
    lifts, queues, trips, seed = [Lift(floor=5 * n) for n in range(4)], [[] for _ in range(FLOORS)], [], 3
    for now in range(ticks):
        seed = (seed * 75 + 74) % 65537
        start, goal = seed % FLOORS, seed // FLOORS % FLOORS
        if start != goal:
            queues[start].append(Rider(start, goal, arrived=now))
        for lift in lifts:
            lift.step(queues, now, trips)
    return trips


trips = sorted(simulate(90_000))
print(len(trips), "trips; median", trips[len(trips) // 2], "longest", trips[-1])
