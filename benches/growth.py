#!/usr/bin/env python3
"""How much more CPU time and memory a linear job takes when it is ten times the size.

Usage: growth.py INTERPRETER [WORD...]   Words choose among the jobs.
"""

import os
import subprocess
import sys

# Each job is run with n at its size, and at ten times that.
JOBS = [
    (300_000, "s = ''\nfor i in range(n): s += 'ab'"),
    (300_000, "def f():\n s = 'é'\n for i in range(n): s += 'é'; s[i]\nf()"),
    (300_000, "b = bytearray()\nfor i in range(n): b += b'ab'"),
    (300_000, "b = bytearray(n)\nfor i in range(n): del b[:2]; b.append(b.pop(0) if b else 0)"),
    (20_000, "import sys\nfor i in range(n): eval(f'lambda a{i}: a{i}')(sys.intern(f'b{i}'))"),
    (300_000, "x = []\nfor i in range(n): x.append([i])"),
    (300_000, "x = None\nfor i in range(n): x = [x]"),
    (300_000, "for i in range(n): x = []; x.append(x)"),
    (200_000, "d = {str(i): i for i in range(n)}"),
    (200_000, "d = dict.fromkeys(range(n))\nwhile d: d.popitem()"),
    (200_000, "s = set(range(n))\nwhile s: s.pop()"),
    (100_000, "import collections as c\nd = c.OrderedDict.fromkeys(range(n))\nwhile d: d.popitem(False)"),
    (20_000, "class A: pass\na = A()\nfor i in range(n): setattr(a, f'a{i}', i)"),
    (3_000, "x = [type('A', (), {}) for i in range(n)]"),
    (300_000, "','.join(map(str, range(n))).replace('1', 'é').split(',')"),
    (100_000, "import json\njson.loads(json.dumps([{'a': [1.5]}] * n))"),
    (100_000, "import re\nre.sub(r'\\w+', lambda m: m[0], 'é ab ' * n)"),
    (100_000, "import io\nf = io.StringIO('é\\n' * n)\nwhile f.readline(): f.tell()"),
    (100_000, "import io\nf = io.TextIOWrapper(io.BytesIO(b'a' * n))\nwhile f.readline(1): pass"),
    (50_000, "import sys\nsys.setrecursionlimit(n * 2)\nf = lambda k: k and 1 + f(k - 1)\nf(n)"),
    (20_000, "e = None\nfor i in range(n):\n try: raise KeyError from e\n except KeyError as x: e = x"),
    (100_000, "exec('[' + '1, ' * n + ']')"),
    (10_000, "exec(''.join(f'v{i} = {i}.5\\n' for i in range(n)))"),
    (5_000, "exec(''.join(f'def f{i}(): return {i}\\nf{i}()\\n' for i in range(n)))"),
    (5_000, "exec('def f():\\n' + ''.join(f' if f: v{i} = {i}\\n' for i in range(n)) + 'f()')"),
    (5_000, "exec('try: 1 / 0\\nexcept Exception: pass\\n' * n)"),
    (5_000, "exec('if n < 0: pass\\n' + 'elif n < 0: pass\\n' * n)"),
    (5_000, "eval('f\"' + '{n} ' * n + '\"')"),
]


def cost(interpreter: list[str], size: int, job: str) -> tuple[float, int]:
    """The least CPU time and peak memory of three runs."""
    costs = []
    for _ in range(3):
        child = subprocess.Popen([*interpreter, "-c", f"n = {size}\n{job}"])
        _, status, usage = os.wait4(child.pid, 0)
        assert status == 0, job
        costs.append((usage.ru_utime + usage.ru_stime, usage.ru_maxrss))
    return min(costs)


def main(interpreter: str, *words: str) -> None:
    for size, job in JOBS:
        if not words or any(word in job for word in words):
            (time, memory), (more_time, more_memory) = (cost(interpreter.split(), n, job) for n in (size, 10 * size))
            print(f"time {more_time / time:5.1f}x  memory {more_memory / memory:4.1f}x  {job!r}", flush=True)


if __name__ == "__main__":
    main(*sys.argv[1:])
