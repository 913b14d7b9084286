import io
import os
import queue
import sys
import threading


def run_all(*targets):
    threads = [threading.Thread(target=target) for target in targets]
    for thread in threads:
        thread.start()
    for thread in threads:
        thread.join()


sys.setswitchinterval(0.0002)
lock, total = threading.Lock(), 0


def count():
    global total
    for _ in range(20_000):
        with lock:
            total += 1


run_all(count, count, count)
print(total)

# A loop that only another thread can end, and a recursion with no loop in it.
stopped = False


def spin():
    while not stopped:
        pass


def branch(depth):
    return stopped or depth > 0 and (branch(depth - 1) or branch(depth - 1))


def stop():
    global stopped
    stopped = True


run_all(spin, lambda: branch(200), stop)

for jobs in queue.Queue(2), queue.SimpleQueue():
    results = []
    run_all(lambda: results.extend(iter(jobs.get, None)), lambda: [jobs.put(job) for job in [*range(9), None]])
    print(results)

# Others run while one waits for a pipe, and several may write to one buffer.
reading, writing = os.pipe()
with open(reading, "rb") as source, io.BufferedWriter(io.FileIO(writing, "w"), 64) as sink:
    writer = lambda: [sink.write(b"0123456789") for _ in range(5000)] and sink.flush()
    run_all(lambda: print(source.read(150_000) == b"0123456789" * 15_000), writer, writer, writer)


class Mine(threading.local):
    def __init__(self, start):
        self.value = start


class Noisy:
    def __del__(self):
        print("dropped with its thread")


mine = Mine(1)
mine.value = 2
run_all(lambda: (print(mine.value), setattr(mine, "noisy", Noisy()))[0])
print(vars(mine))


def callers(thread):
    frame = sys._current_frames()[thread.ident]
    while frame:
        yield frame.f_code.co_name
        frame = frame.f_back


def handling():
    try:
        raise KeyError
    except KeyError:
        run_all(lambda: print(sys.exception(), "handling" in callers(threading.main_thread())))


handling()
threading.excepthook = lambda details: print(details.exc_type.__name__)
run_all(lambda: 1 / 0)
print(lock.acquire(), lock.acquire(timeout=0.01), lock.acquire(False))
