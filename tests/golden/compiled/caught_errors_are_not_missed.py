# An `except` block that compiled code runs with no exception behaves as if there were one.
import sys

log, count = [], 0


def plain(items, i):
    try: return items[i]
    except IndexError: return -1

def counting(items, i):
    global count
    try: items[i]
    except (TypeError, LookupError): count += 1

def twice(items, i):
    try: items[i]
    except KeyError: log.append("key")
    except IndexError:
        log.append(i)
        log.append(12 // (i - 9))

def asking(items, i):
    try: return items[i]
    except LookupError: return repr(sys.exception())

def named(items, i):
    try: return items[i]
    except LookupError as error: return error.args

def failing(items, i):
    try: return items[i]
    except LookupError: return 10 // (i - 9)

def passing(items, i):
    try: return items[i]
    except ValueError: return "never"
    finally: log.append("finally")


for function in plain, counting, twice, asking, named, failing, passing:
    for items in [1, 2], {0: 1, 1: 2}, "ab":
        results = []
        for i in [0, 5, 1, 6] * 3 + [9, -3, -1]:
            try: results.append(function(items, i))
            except Exception as error: results.append((repr(error), repr(error.__context__)))
        print(function.__name__, results[-6:], count, len(log), log[-2:])
