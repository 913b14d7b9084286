"""Group points by k-means, and fit a line to each group."""

import math


def make_points(count):
    for n in range(count):
        angle, radius = n * 2.399963, math.sqrt(n % 500) / 9
        yield (n % 4 * 5 + radius * math.cos(angle), n % 3 * 4 + radius * math.sin(angle), n % 7 / 7)


def squared_distance(p, q):
    return sum((a - b) ** 2 for a, b in zip(p, q))


def mean(values):
    return math.fsum(values) / len(values)


def k_means(points, k, rounds):
    centres = points[:k]
    for _ in range(rounds):
        groups = [[] for _ in centres]
        for point in points:
            nearest = min(range(k), key=lambda index: squared_distance(point, centres[index]))
            groups[nearest].append(point)
        centres = [tuple(mean(axis) for axis in zip(*group)) for group in groups]
    return groups


def slope(points):
    xs, ys = [p[0] for p in points], [p[1] for p in points]
    x0, y0 = mean(xs), mean(ys)
    return mean([(x - x0) * (y - y0) for x, y in zip(xs, ys)]) / mean([(x - x0) ** 2 for x in xs])


for group in k_means(list(make_points(9000)), 12, 9):
    print(len(group), f"{slope(group):+.3f}")
