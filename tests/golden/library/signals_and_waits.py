import calendar, os, select, selectors, signal, time, uuid


def ring(number, frame):
    raise TimeoutError(signal.Signals(number).name)


def spin():
    while True:
        pass


reader, writer = os.pipe()
print(signal.getsignal(signal.SIGTERM), repr(signal.signal(signal.SIGALRM, ring)), signal.getsignal(signal.SIGALRM) is ring)
for wait in [spin, lambda: time.sleep(60), lambda: os.read(reader, 1), lambda: select.select([reader], [], [])]:
    try:
        signal.setitimer(signal.ITIMER_REAL, 0.05)
        wait()
    except TimeoutError as error:
        print(error)

signal.signal(signal.SIGINT, lambda number, frame: print("caught", number))
os.kill(os.getpid(), signal.SIGINT)
signal.signal(signal.SIGINT, signal.default_int_handler)
try:
    signal.raise_signal(signal.SIGINT)
except KeyboardInterrupt:
    print("interrupted")

print(select.select([reader], [writer], [], 0) == ([], [writer], []))
with selectors.DefaultSelector() as selector:
    selector.register(reader, selectors.EVENT_READ, "pipe")
    print(selector.select(0.01))
    os.write(writer, b"x")
    print([(key.data, events) for key, events in selector.select()])
print(repr(calendar.MONDAY), calendar.monthrange(2024, 2), uuid.uuid5(uuid.NAMESPACE_DNS, "example.org"), uuid.uuid4().version)
