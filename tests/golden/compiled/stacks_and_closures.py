# What compiled code pops, moves and closes over lives exactly as long as in the interpreter.
import sys

log = []


class Noisy:
    def __init__(self, number):
        self.number = number

    def __del__(self):
        log.append(self.number)


def drain(stack, times):
    total = 0
    for turn in range(times):
        last = stack[-1]
        stack.pop()
        total += len(log) + last.number
        stack.append(Noisy(turn))
        stack.pop()
        total += len(log)
    return total


print(drain([Noisy(number) for number in range(70_000)], 70_000), sum(log))


def empty(stack):
    total = 0
    try:
        while True:
            total += stack.pop()
    except IndexError as error:
        return total, error


stack = [1 << 70 if number % 1000 == 0 else number for number in range(200_000)]
print(empty(stack), sys.getsizeof(stack) < 10_000)


def adders(count):
    made = []
    for step in range(count):
        made.append(lambda number: number + step)
    return made


function = adders(100_000)[-1]
print(function(1), function.__qualname__, function.__defaults__, function.__kwdefaults__, function.__annotate__)
function.tag = "mine"
function.__name__ = "renamed"
print(vars(function), function.__name__)


def vowels(text, letters, times):
    return sum(text[at % len(text) : at % len(text) + at % 3] in letters for at in range(times))


print(vowels("abécédaire", "aeiéco", 100_000), vowels("abc", "", 100_000))
