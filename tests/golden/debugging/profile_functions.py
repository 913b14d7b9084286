import cProfile
import io
import os
import profile
import pstats
import sys
import tempfile
import trace


def fib(n):
    return n if n < 2 else fib(n - 1) + fib(n - 2)


def work():
    items = []
    items.append(abs(fib(1)))
    try:
        items.index(0)
    except ValueError:
        pass
    return sorted(items, key=fib)


events = []
sys.setprofile(lambda frame, event, it: events.append((event, it.__name__ if event[1] == "_" else frame.f_code.co_name)))
work()
sys.setprofile(None)
print(*(event for event in events if event[1] != "setprofile"), sep="\n")

for kind in cProfile.Profile, profile.Profile:
    profiler = kind()
    print(profiler.runcall(fib, 10))
    with tempfile.TemporaryDirectory() as folder:
        profiler.dump_stats(path := os.path.join(folder, "stats"))
        stats = pstats.Stats(path, stream=(text := io.StringIO()))
    stats.sort_stats("calls").print_stats("fib")
    print(text.getvalue().splitlines()[-3].split()[0], [row[:2] for key, row in stats.stats.items() if key[2] == "fib"])

with cProfile.Profile() as profiler:
    work()
for (_, line, name), (_, calls, own, total, callers) in sorted(pstats.Stats(profiler).stats.items()):
    if "exit" not in name and "disable" not in name:
        print(line, name, calls, own <= total, sorted(caller[2] for caller in callers))

counter = trace.Trace(trace=False)
counter.runfunc(work)
print(sorted((line, count) for (_, line), count in counter.results().counts.items()))
