import contextlib
import io
import os
import sys


def halve(n):
    half = n // 2
    if half > 2:
        pass
    return half


def countdown(n):
    while n:
        yield n
        n = halve(n)


def main():
    breakpoint()
    total = 0
    for n in countdown(8):
        total += n
    try:
        1 / 0
    except ZeroDivisionError:
        pass
    return total


sys.stdin = io.StringIO("""\
next
next
step
next
break halve
continue
where
args
!n = 6
step
step
return
clear 1
tbreak 28
continue
p total
next
continue
""")
os.environ.pop("PYTHONBREAKPOINT", None)
with contextlib.redirect_stdout(io.StringIO()) as shown:
    print(main())
print(shown.getvalue().replace(os.path.realpath(__file__), "FILE").replace(os.path.abspath(__file__), "FILE"))

os.environ["PYTHONBREAKPOINT"] = "0"
print(breakpoint())
os.environ["PYTHONBREAKPOINT"] = "math.gcd"
print(breakpoint(12, 18))
sys.breakpointhook = print
breakpoint("a", "b", sep="-")
