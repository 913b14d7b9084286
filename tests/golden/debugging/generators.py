from _events import show


def inner():
    x = yield 1
    try:
        yield 2
    except KeyError:
        yield 3
    return 4


def outer():
    y = yield from inner()
    yield y


def drained():
    return sum(outer())


def thrown():
    generator = inner()
    next(generator), next(generator)
    generator.throw(KeyError)
    list(generator)


class Pause:
    def __await__(self):
        yield "pause"


async def task():
    await Pause()
    return 5


def awaited():
    coroutine = task()
    coroutine.send(None)
    coroutine.send(None)


show(drained)
show(thrown)
show(awaited)
