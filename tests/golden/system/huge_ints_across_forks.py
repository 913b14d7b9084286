# Ints this long are shared among threads, which a child does not inherit.
import os
import sys

sys.set_int_max_str_digits(0)
number = 7**600_000


def check():
    square = number * number
    return square % 1_000_003, square // number == number, int(str(number)) == number


def in_child(then):
    sys.stdout.flush()
    child = os.fork()
    if child == 0:
        then()
        sys.stdout.flush()
        os._exit(0)
    print("status", os.waitpid(child, 0)[1])


def child():
    print("child", check())
    in_child(lambda: print("grandchild", check()))


print("before", check())
in_child(child)
print("after", check())
