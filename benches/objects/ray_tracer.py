# Spheres and a plane, with vectors as small immutable objects.
import math


class Vector:
    def __init__(self, x, y, z):
        self.x, self.y, self.z = x, y, z

    def __add__(self, other):
        return Vector(self.x + other.x, self.y + other.y, self.z + other.z)

    def __sub__(self, other):
        return Vector(self.x - other.x, self.y - other.y, self.z - other.z)

    def __mul__(self, factor):
        return Vector(self.x * factor, self.y * factor, self.z * factor)

    __rmul__ = __mul__

    def dot(self, other):
        return self.x * other.x + self.y * other.y + self.z * other.z

    def unit(self):
        return self * (1 / math.sqrt(self.dot(self)))


class Ray:
    def __init__(self, origin, direction):
        self.origin, self.direction = origin, direction.unit()

    def at(self, distance):
        return self.origin + distance * self.direction


class Sphere:
    def __init__(self, centre, radius):
        self.centre, self.radius = centre, radius

    def hit(self, ray):
        offset = self.centre - ray.origin
        along = offset.dot(ray.direction)
        square = self.radius**2 - offset.dot(offset) + along**2
        return along - math.sqrt(square) if square > 0 else None

    def normal(self, point):
        return (point - self.centre).unit()


class Floor:
    def hit(self, ray):
        return -ray.origin.y / ray.direction.y if ray.direction.y < 0 else None

    def normal(self, point):
        return Vector(0.0, 1.0, 0.0)


class Scene:
    def __init__(self, shapes, light):
        self.shapes, self.light = shapes, light

    def nearest(self, ray):
        best, closest = None, math.inf
        for shape in self.shapes:
            distance = shape.hit(ray)
            if distance is not None and 1e-6 < distance < closest:
                best, closest = shape, distance
        return best, closest

    def shade(self, ray, depth=0):
        shape, distance = self.nearest(ray)
        if shape is None or depth > 2:
            return 0.1
        point = ray.at(distance)
        normal, to_light = shape.normal(point), Ray(point, self.light - point)
        lit = 0.0 if self.nearest(to_light)[0] else max(0.0, normal.dot(to_light.direction))
        bounced = Ray(point, ray.direction - normal * (2 * normal.dot(ray.direction)))
        return 0.7 * lit + 0.3 * self.shade(bounced, depth=depth + 1)


scene = Scene([Floor(), *(Sphere(Vector(k - 2.5, 0.6, 5.0 + k % 3), 0.6) for k in range(6))], Vector(4.0, 9.0, 0.0))
eye, size, total = Vector(0.0, 1.5, 0.0), 1500, 0.0
for row in range(size):
    for column in range(size):
        total += scene.shade(Ray(eye, Vector(column / size - 0.5, 0.3 - row / size, 1.0)))
print(round(total, 3))
