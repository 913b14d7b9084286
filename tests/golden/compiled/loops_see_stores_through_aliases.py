"""What a loop has read is read again once a store under another name may have changed it."""


class Box:
    def __init__(self):
        self.n = 0


def lists(first, second, rows):
    total = 0
    for i in range(100_000):
        total += first[0] + rows[0][1]
        second[0] = i
        if i == 90_000:
            rows[0] = [7, 8]
    return total


def boxes(first, second):
    total = 0
    for i in range(100_000):
        total += first.n
        second.n = i
        total += first.n
    return total


def growing(items):
    count = 0
    for item in items:
        count += len(items)
        if item < 100_000:
            items.append(item + 1)
    return count


shared, box = [0, 1], Box()
print(lists([0], [0], [[1, 2]]), lists(shared, shared, [shared]))
print(boxes(Box(), Box()), boxes(box, box))
print(growing([0]))
both = iter(list(range(200_000)))
print(sum(b - a for a, b in zip(both, both)))

namespace, total, step = globals(), 0, 1
for i in range(100_000):
    total += namespace["step"]
    step = i & 3
print(total)
