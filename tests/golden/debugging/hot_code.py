"""Tracing starts and stops in the middle of code that has been compiled."""
import sys
import threading

lines = []


def trace(frame, event, argument):
    lines.append((frame.f_code.co_name, event, frame.f_lineno))
    return trace


def double(n):
    return 2 * n


def count():
    n = 0
    while True:
        n += 1
        yield n


def hot(switches):
    total, numbers = 0, count()
    for n in range(300_000):
        switches.get(n, int)()
        total += double(next(numbers))
    return total


def start():
    sys._getframe(1).f_trace = trace
    sys.settrace(trace)


def stop():
    sys.settrace(None)


print(hot({150_000: start, 150_001: stop, 299_998: start, 299_999: stop}))
print(*lines, sep="\n")

lines.clear()
sys.settrace(trace)
untraced = threading.Thread(target=double, args=[1])
sys.settrace(None)
threading.settrace(trace)
untraced.start()
untraced.join()
double(2)
print([line for line in lines if line[0] == "double"], sys.gettrace())


def change(frame, event, argument):
    if event == "line":
        frame.f_locals["n"] = 21
    return change


sys.settrace(change)
print(double(1))
sys.settrace(None)
