# Immutable lists, a banker's queue and a leftist heap, in a functional style.
class Nil:
    is_empty, rank = True, 0

    def reversed_onto(self, rest):
        return rest

    def merge(self, other):
        return other


NIL = Nil()


class Cons:
    is_empty = False

    def __init__(self, head, tail):
        self.head, self.tail = head, tail

    def reversed_onto(self, rest):
        return self.tail.reversed_onto(Cons(self.head, rest))


class Queue:
    def __init__(self, front=NIL, back=NIL):
        self.front, self.back = (back.reversed_onto(NIL), NIL) if front.is_empty else (front, back)

    def put(self, item):
        return Queue(self.front, Cons(item, self.back))

    def take(self):
        return self.front.head, Queue(self.front.tail, self.back)


class Heap:
    is_empty = False

    def __init__(self, top, one=NIL, other=NIL):
        self.top = top
        self.left, self.right = (one, other) if one.rank >= other.rank else (other, one)
        self.rank = self.right.rank + 1

    def merge(self, other):
        if other.is_empty:
            return self
        if other.top < self.top:
            return other.merge(self)
        return Heap(self.top, self.left, self.right.merge(other))

    def take(self):
        return self.top, self.left.merge(self.right)


def main():
    queue, heap, check = Queue(), NIL, 0
    for item in range(200):
        queue, heap = queue.put(item * 37 % 101), heap.merge(Heap(item))
    for _ in range(4_000_000):
        delay, queue = queue.take()
        time, heap = heap.take()
        heap, queue = heap.merge(Heap(time + delay)), queue.put((delay * 5 + time) % 101)
        check ^= time
    print(check)


main()
