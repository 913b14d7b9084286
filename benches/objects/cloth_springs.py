# A hanging cloth of particles and springs, with immutable vectors and forces as objects.
import math


class Vector:
    def __init__(self, x, y):
        self.x, self.y = x, y

    def plus(self, other):
        return Vector(self.x + other.x, self.y + other.y)

    def minus(self, other):
        return Vector(self.x - other.x, self.y - other.y)

    def times(self, factor):
        return Vector(self.x * factor, self.y * factor)

    def length(self):
        return math.sqrt(self.x * self.x + self.y * self.y)


class Particle:
    def __init__(self, position):
        self.position, self.velocity, self.force = position, Vector(0.0, 0.0), Vector(0.0, 0.0)

    def push(self, force):
        self.force = self.force.plus(force)

    def advance(self, time):
        self.velocity = self.velocity.plus(self.force.times(time))
        self.position = self.position.plus(self.velocity.times(time))
        self.force = Vector(0.0, 0.0)


class Pin(Particle):
    def push(self, force):
        pass

    def advance(self, time):
        pass


class Spring:
    def __init__(self, one, other):
        self.one, self.other, self.rest = one, other, other.position.minus(one.position).length()

    def act(self):
        gap = self.other.position.minus(self.one.position)
        pull = gap.times(80.0 * (1.0 - self.rest / gap.length()))
        self.one.push(pull)
        self.other.push(pull.times(-1.0))


class Surroundings:
    def __init__(self, particles):
        self.particles, self.gravity = particles, Vector(0.3, 1.0)

    def act(self):
        for particle in self.particles:
            particle.push(self.gravity.minus(particle.velocity.times(0.2)))


SIDE = 12
particles = [(Particle if y else Pin)(Vector(float(x), float(y))) for y in range(SIDE) for x in range(SIDE)]
forces = [Surroundings(particles)]
for index, particle in enumerate(particles):
    if index % SIDE:
        forces.append(Spring(particles[index - 1], particle))
    if index >= SIDE:
        forces.append(Spring(particles[index - SIDE], particle))
for _ in range(500_000):
    for force in forces:
        force.act()
    for particle in particles:
        particle.advance(0.01)
print(round(sum(particle.position.length() for particle in particles), 2))
