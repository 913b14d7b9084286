import heapq
import random

random.seed(5)
for make in lambda: random.randrange(9), lambda: (random.randrange(3), random.random() < 0.5), lambda: [random.randrange(9)]:
    heap = [make() for _ in range(9)]
    heapq.heapify(heap)
    heapq.heappush(heap, make())
    print(heapq.heappop(heap), heapq.heapreplace(heap, make()), heapq.heappushpop(heap, make()), heap)
    heapq.heapify_max(heap)
    heapq.heappush_max(heap, make())
    print(heapq.heappop_max(heap), heap)
numbers = random.sample(range(1000), 1000)
print(heapq.nsmallest(4, numbers), heapq.nlargest(4, numbers, key=lambda n: n % 10), heapq.nlargest(0, numbers))
print(list(heapq.merge("aB", "Ab", "", key=str.lower)), list(heapq.merge([2, 1.0], [2.0, 1], reverse=True)))
