class Pause:
    def __init__(self, label):
        self.label = label

    def __await__(self):
        return (yield self.label)


def run(coroutine):
    try:
        while True:
            print("paused at", coroutine.send(None))
    except StopIteration as stop:
        print("result", stop.value)
    except Exception as error:
        print(type(error).__name__, error)


class Manager:
    def __init__(self, swallows):
        self.swallows = swallows

    async def __aenter__(self):
        await Pause("enter")
        return "entered"

    async def __aexit__(self, kind, error, traceback):
        await Pause(f"exit with {error!r}")
        return self.swallows


async def count(limit):
    try:
        for number in range(limit):
            await Pause(number)
            print("sent", (yield number))
    finally:
        await Pause("cleaning up")


async def managers():
    async with Manager(True) as first, Manager(False):
        print(first)
        raise KeyError(1)
    for _ in range(2):
        async with Manager(False):
            return -await leaf() ** 2


async def leaf():
    return 3


async def loops():
    async for number in count(1):
        print(number)
    else:
        print("else")
    squares = (number * number async for number in count(2))
    return {square: [await leaf() for _ in "ab"] async for square in squares}


async def stepping():
    numbers = count(5)
    print(await anext(numbers), await numbers.asend("hello"), numbers.ag_running)
    await numbers.aclose()
    print(await anext(numbers, "default"))
    numbers = aiter(count(5))
    await anext(numbers)
    await numbers.athrow(ValueError("thrown"))


async def twice():
    once = leaf()
    await once
    await once


async def awaits(value):
    await value


async def enters(value):
    async with value:
        pass


async def stops():
    raise StopIteration


for coroutine in managers(), loops(), stepping(), twice(), awaits(1), enters(open(__file__)), stops():
    run(coroutine)

waiting = awaits(Pause("x"))
print(waiting.cr_suspended, waiting.send(None), waiting.cr_suspended, waiting.cr_await.__name__)
run(awaits(waiting))
waiting.close()
print(waiting.cr_frame, hex(leaf.__code__.co_flags), hex(count.__code__.co_flags))

for source in [
    "await x",
    "def f(): await x",
    "def f(): [x async for x in y]",
    "def f():\n async with x: pass",
    "async for x in y: pass",
    "async def f(): yield from x",
    "async def f(): yield; return 1",
    "async def f():\npass",
]:
    try:
        compile(source, "", "exec")
    except SyntaxError as error:
        print(error.msg)
