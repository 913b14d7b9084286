#!/usr/bin/env python3
"""How long after Ctrl-C a busy script sees `KeyboardInterrupt`.

Usage: interrupt.py INTERPRETER [WORD...]   The jobs are in tests/robustness/long_jobs.txt; words choose among them.
"""

import pathlib
import signal
import subprocess
import sys
import time

JOBS = pathlib.Path(__file__).parent.parent / "tests/robustness/long_jobs.txt"
SCRIPT = """
import collections, itertools, json, math, random, re, time
{}
try:
    print(flush=True)
    while True: {}
except KeyboardInterrupt:
    print(time.time(), flush=True)
"""
PATIENCE = 5


def latency(interpreter: list[str], job: str, delay: float) -> float:
    setup, _, work = job.rpartition(" => ")
    command = [*interpreter, "-c", SCRIPT.format(setup, work)]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as child:
        assert child.stdout
        child.stdout.readline()
        time.sleep(delay)
        sent = time.time()
        child.send_signal(signal.SIGINT)
        try:
            child.wait(PATIENCE)
        except subprocess.TimeoutExpired:
            child.kill()
        return float(child.stdout.read() or "inf") - sent


def main(interpreter: str, *words: str) -> None:
    for job in JOBS.read_text().splitlines():
        if not job.startswith("#") and (not words or any(word in job for word in words)):
            worst = max(latency(interpreter.split(), job, delay) for delay in (0.03, 0.3))
            print(f"{worst * 1000:7.1f} ms  {job}", flush=True)


if __name__ == "__main__":
    main(*sys.argv[1:])
