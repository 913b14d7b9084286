"""A built-in that takes items at the `yield` leaves the generator just where it would have suspended."""


def numbers(limit):
    try:
        for n in range(limit):
            sent = yield n if n != 99_990 else 0.5
            assert sent is None
        yield from (2**70, True)
    finally:
        print("closed at", n)


source = (n < 90_000 for n in range(100_000))
print(all(source), next(source), len(list(source)))
source = (n > 90_000 and "yes" for n in range(100_000))
print(any(source), source.gi_suspended, sum(1 for _ in source))
print(sum(numbers(100_000)), max(numbers(100_000)), min(numbers(100_000)), list(numbers(100_000))[-3:])


def selfish():
    for n in range(100_000):
        if n == 99_000:
            try:
                sum(itself)
            except ValueError as error:
                print(error)
        yield n


itself = selfish()
print(sum(itself))
