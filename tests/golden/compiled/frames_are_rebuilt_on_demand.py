# Frames and objects that compiled code has not made are there when a script looks, and writes to them hold.
import sys


class Point:
    def __init__(self, x): self.x = x


def look(turn):
    if turn % 10 == 9:
        inner, outer = sys._getframe(1), sys._getframe(2)
        print(inner.f_lineno, inner.f_locals["point"].x, inner.f_locals["pair"][0] is inner.f_locals["point"])
        inner.f_locals["point"].x = 1000
        outer.f_locals["total"] = -turn


def middle(turn):
    point = Point(turn * 2)
    pair = point, turn
    list(map(look, [turn]))
    return pair[0].x


def run():
    total = 0
    for turn in range(40):
        step = middle(turn)
        total += step
    return total


print(run())
