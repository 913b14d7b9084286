"""Find the cheapest way across a weighted grid with a heap."""

import heapq

SIZE = 600
cost = [[(r * r * 7 + c * 13 + r * c) % 9 + 1 for c in range(SIZE)] for r in range(SIZE)]


def cheapest(start, goal):
    best = [[float("inf")] * SIZE for _ in range(SIZE)]
    frontier = [(0, *start)]
    while frontier:
        spent, r, c = heapq.heappop(frontier)
        if (r, c) == goal:
            return spent
        for nr, nc in ((r + 1, c), (r - 1, c), (r, c + 1), (r, c - 1)):
            if 0 <= nr < SIZE and 0 <= nc < SIZE and spent + cost[nr][nc] < best[nr][nc]:
                best[nr][nc] = spent + cost[nr][nc]
                heapq.heappush(frontier, (best[nr][nc], nr, nc))


print(cheapest((0, 0), (SIZE - 1, SIZE - 1)))
