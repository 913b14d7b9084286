# Drivers with different strategies on a ring road with lights.
class Light:
    def __init__(self, place, period):
        self.place, self.period = place, period

    def is_red(self, time):
        return time // self.period % 2 == 0


class Careful:
    def acceleration(self, car, gap):
        return 1.0 * (1 - (car.speed / 12.0) ** 2 - ((2.0 + 1.5 * car.speed) / gap) ** 2)


class Hasty:
    def acceleration(self, car, gap):
        return 2.0 if gap > 3.0 + car.speed and car.speed < 16.0 else -4.0


class Car:
    def __init__(self, place, driver):
        self.place, self.speed, self.driver, self.ahead, self.distance = place, 0.0, driver, None, 0.0

    def gap(self, road):
        gap = road.between(self.place, self.ahead.place) - 4.0
        for light in road.lights:
            if light.is_red(road.time):
                gap = min(gap, road.between(self.place, light.place))
        return max(gap, 0.1)

    def drive(self, road, seconds=0.2):
        self.speed = max(0.0, self.speed + seconds * self.driver.acceleration(self, self.gap(road)))
        self.distance += self.speed * seconds
        self.place = road.wrap(self.place + self.speed * seconds)


class Road:
    length = 2000.0

    def __init__(self):
        self.time, self.lights = 0, [Light(500.0 * k + 7, 100 + 20 * k) for k in range(4)]
        self.cars = [Car(20.0 * k, Hasty() if k % 4 == 0 else Careful()) for k in range(100)]
        for car, ahead in zip(self.cars, self.cars[1:] + self.cars[:1]):
            car.ahead = ahead

    def wrap(self, place):
        return place - self.length if place >= self.length else place

    def between(self, start, end):
        return self.wrap(end - start + self.length)

    def tick(self):
        self.time += 1
        for car in self.cars:
            car.drive(self)


road = Road()
for _ in range(300_000):
    road.tick()
print(round(sum(car.distance for car in road.cars) / 1e6))
