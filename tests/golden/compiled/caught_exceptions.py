# An exception that compiled code never makes is the same as any other, whenever something looks at it.
import sys


class Overdrawn(Exception):
    def __init__(self, amount):
        super().__init__("overdrawn", amount)
        self.amount = amount


class Loud:
    def __init__(self, name):
        self.name = name

    def __del__(self):
        if self.name:
            print("finalized", self.name)


def frames(error):
    trace, found = error.__traceback__, []
    while trace:
        found.append((trace.tb_frame.f_code.co_name, trace.tb_lineno, trace.tb_frame.f_locals.get("amount")))
        trace = trace.tb_next
    return found


def withdraw(amount, held=None):
    if amount % 3 == 0:
        raise Overdrawn(amount)
    return amount


def carefully(amount, counts):
    try:
        return withdraw(amount)
    finally:
        counts[0] += 1


def looked_at_late(turns):
    total, counts = 0, [0]
    for turn in range(turns):
        try:
            total += carefully(turn, counts)
        except Overdrawn as error:
            total -= error.amount
            if turn == turns - 2:
                print(error, frames(error), sys.exception() is error, error.__context__)
    return total, counts


def fails_while_handling(turns, items):
    for turn in range(turns):
        try:
            items[5]
        except IndexError:
            100 // (turns - 1 - turn)


class Transaction:
    def __init__(self, log):
        self.log = log

    def __enter__(self):
        return self

    def __exit__(self, kind, error, trace):
        if kind and error.amount == 90_000:
            self.log.append((trace.tb_lineno, trace.tb_next.tb_lineno, trace is error.__traceback__))
        return kind is Overdrawn and error.amount < 99_000


def managed(turns):
    log = []
    try:
        for turn in range(turns):
            with Transaction(log):
                withdraw(turn)
    except Overdrawn as error:
        return log, frames(error)


def kept(turns):
    last = None
    for turn in range(turns):
        try:
            {}[turn]
        except KeyError as error:
            last = error
    return repr(last), frames(last)


def holds_its_frames(turns):
    for turn in range(turns):
        try:
            withdraw(0, Loud("held" if turn == turns - 1 else ""))
        except Overdrawn:
            if turn == turns - 1:
                print("handling")
    print("done")


class Countdown:
    def __init__(self, start):
        self.left = start

    def __iter__(self):
        return self

    def __next__(self):
        self.left -= 1
        if self.left < 0:
            raise StopIteration
        if self.left == 7:
            raise StopIteration("early")
        return self.left


def counted(turns):
    total = 0
    for turn in range(turns):
        for number in Countdown(4 if turn < turns - 3 else 10):
            total += number
    return total


def stops_early(turns):
    total = 0
    for turn in range(turns):
        numbers = (number for number in (0, turn, 2, 3))
        total += any(numbers) + next(numbers) + sum(numbers)
    return total


print(looked_at_late(99_998))
try:
    fails_while_handling(100_000, [1])
except ZeroDivisionError as error:
    print(repr(error.__context__), frames(error.__context__))
print(managed(100_000))
print(kept(100_000))
holds_its_frames(100_000)
print(counted(100_000), stops_early(100_000))
