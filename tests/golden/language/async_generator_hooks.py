import sys

rescued = []
sys.set_asyncgen_hooks(lambda generator: print("first step of", generator.__name__), rescued.append)


async def numbers():
    try:
        yield 1
    finally:
        print("closed")


def run(step):
    try:
        step.send(None)
    except StopIteration as stop:
        return stop.value


generator = numbers()
print(run(anext(generator)))
del generator
print(len(rescued))
print(run(rescued.pop().aclose()))
