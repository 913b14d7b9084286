# Dijkstra's algorithm on vertex and edge objects, with an indexed heap of its own.
class Vertex:
    def __init__(self):
        self.edges, self.distance, self.slot = [], None, None

    def is_nearer_than(self, other):
        return self.distance < other.distance


class Edge:
    def __init__(self, source, target, weight):
        self.source, self.target, self.weight = source, target, weight

    def relax(self):
        distance = self.source.distance + self.weight
        is_better = self.target.distance is None or distance < self.target.distance
        if is_better:
            self.target.distance = distance
        return is_better


class Frontier:
    def __init__(self):
        self.items = []

    def __bool__(self):
        return len(self.items) > 0

    def place(self, vertex, slot):
        self.items[slot], vertex.slot = vertex, slot

    def offer(self, vertex):
        if vertex.slot is None:
            vertex.slot = len(self.items)
            self.items.append(vertex)
        slot = vertex.slot
        while slot and vertex.is_nearer_than(self.items[(slot - 1) // 2]):
            self.place(self.items[(slot - 1) // 2], slot)
            slot = (slot - 1) // 2
        self.place(vertex, slot)

    def nearer_child(self, slot):
        child = 2 * slot + 1
        return child + 1 if child + 1 < len(self.items) and self.items[child + 1].is_nearer_than(self.items[child]) else child

    def take(self):
        nearest, last, slot = self.items[0], self.items.pop(), 0
        if self:
            while (child := self.nearer_child(slot)) < len(self.items) and self.items[child].is_nearer_than(last):
                self.place(self.items[child], slot)
                slot = child
            self.place(last, slot)
        return nearest


vertices, total = [Vertex() for _ in range(3000)], 0
for k, vertex in enumerate(vertices):
    vertex.edges = [Edge(vertex, vertices[(k * step + step) % 3000], 1 + k * step % 97) for step in (1, 7, 31, 211)]
for start in vertices[:1000]:
    for vertex in vertices:
        vertex.distance = vertex.slot = None
    start.distance, frontier = 0, Frontier()
    frontier.offer(start)
    while frontier:
        for edge in frontier.take().edges:
            if edge.relax():
                frontier.offer(edge.target)
    total += max(vertex.distance for vertex in vertices)
print(total)
