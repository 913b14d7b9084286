# Elevators whose behaviour lies in state objects, serving riders that a dispatcher hands out.
class Dice:
    def __init__(self, seed):
        self.seed = seed

    def below(self, limit):
        self.seed = (self.seed * 1103515245 + 12345) % 2147483648
        return (self.seed >> 8) % limit


class Rider:
    def __init__(self, origin, goal, since):
        self.origin, self.goal, self.since = origin, goal, since


class Idle:
    def tick(self, car):
        return Moving(car.next_stop()) if car.has_work() else self


class Moving:
    def __init__(self, target):
        self.target = target

    def tick(self, car):
        if car.floor == self.target:
            return Loading(2)
        car.floor += 1 if self.target > car.floor else -1
        return self


class Loading:
    def __init__(self, left):
        self.left = left

    def tick(self, car):
        if self.left > 0:
            return Loading(self.left - 1)
        car.exchange()
        return Idle()


class Car:
    def __init__(self, building):
        self.building, self.floor, self.state, self.waiting, self.aboard = building, 0, Idle(), [], []

    def has_work(self):
        return len(self.waiting) + len(self.aboard) > 0

    def next_stop(self):
        return self.aboard[0].goal if self.aboard else self.waiting[0].origin

    def cost_for(self, rider):
        return abs(self.floor - rider.origin) + 4 * (len(self.waiting) + len(self.aboard))

    def exchange(self):
        for rider in self.aboard:
            if rider.goal == self.floor:
                self.building.arrive(rider)
        self.aboard = [rider for rider in self.aboard if rider.goal != self.floor]
        self.aboard.extend(rider for rider in self.waiting if rider.origin == self.floor)
        self.waiting = [rider for rider in self.waiting if rider.origin != self.floor]

    def tick(self):
        self.state = self.state.tick(self)


class Building:
    def __init__(self, cars):
        self.cars, self.clock, self.served, self.waited = [Car(self) for _ in range(cars)], 0, 0, 0

    def call(self, rider):
        min(self.cars, key=lambda car: car.cost_for(rider)).waiting.append(rider)

    def arrive(self, rider):
        self.served += 1
        self.waited += self.clock - rider.since

    def tick(self):
        self.clock += 1
        for car in self.cars:
            car.tick()


building, dice = Building(6), Dice(3)
for _ in range(13_000_000):
    if dice.below(5) == 0:
        building.call(Rider(dice.below(20), dice.below(20), building.clock))
    building.tick()
print(building.served, building.waited)
