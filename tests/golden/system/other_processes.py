# puffadder: -X jit=hot
import multiprocessing
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import shared_memory


def square(results, lock, name, number):
    with lock:
        memory = shared_memory.SharedMemory(name)
        memory.buf[0] += number
        memory.close()
    results.put(number * number)


if __name__ == "__main__":
    memory = shared_memory.SharedMemory(create=True, size=1)
    for method in "spawn", "forkserver", "fork":
        context = multiprocessing.get_context(method)
        results, lock = context.Queue(), context.RLock()
        workers = [context.Process(target=square, args=(results, lock, memory.name, number)) for number in (2, 3)]
        for worker in workers:
            worker.start()
        print(method, sorted(results.get() for _ in workers), memory.buf[0], flush=True)
        for worker in workers:
            worker.join()
    memory.close()
    memory.unlink()
    with ProcessPoolExecutor(1) as pool:
        print(pool.submit(pow, 2, 100).result(), repr(pool.submit(int, "x").exception()))
