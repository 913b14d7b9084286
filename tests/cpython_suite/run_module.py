"""Usage: run_module.py MODULE LIST. Runs the tests named in LIST, or lists them all if it is empty."""

import contextlib
import importlib
import os
import sys
import time
import unittest

# What puffadder leaves out for good is hidden from CPython too, so that no test that needs it is recorded.
LEFT_OUT = "_bz2 _ctypes _curses _dbm _interpreters _lzma _multibytecodec _sqlite3 _ssl _testbuffer _testcapi"
LEFT_OUT += " _testinternalcapi _testlimitedcapi _tkinter _tracemalloc _zstd ctypes pyexpat"
REPORTS = os.dup(1)


def report(*words):
    os.write(REPORTS, ("\n@@ " + " ".join(words) + "\n").encode(errors="replace"))


class Reporter(unittest.TestResult):
    def startTest(self, test):
        report("start", name_of(test))
        self.start = time.monotonic()

    def stopTest(self, test):
        # An error in setting up a class or a module has no start, and leaves its tests without a report.
        problems = [text for _, text in self.errors + self.failures]
        problems += [f"skipped: {why}" for case, why in self.skipped if case is test]
        problems += ["unexpected success" for _ in self.unexpectedSuccesses]
        if problems:
            lines = problems[0].strip().splitlines()
            report("fail", name_of(test), next((line for line in lines[1:] if line[:1].strip()), lines[0])[:200])
        else:
            report("pass", name_of(test), str(time.monotonic() - self.start))
        self.errors, self.failures, self.skipped, self.unexpectedSuccesses = [], [], [], []


def name_of(test):
    return f"{test.class_name}.{test._testMethodName}"


def make(module, name):
    class_name, method = name.split(".")
    test = getattr(module, class_name)(method)
    test.class_name = class_name
    return test


def discover(module):
    for class_name, cls in sorted(vars(module).items()):
        if isinstance(cls, type) and issubclass(cls, unittest.TestCase) and cls.__module__.startswith("test."):
            yield from (f"{class_name}.{method}" for method in unittest.defaultTestLoader.getTestCaseNames(cls))


def main():
    sys.modules.update(dict.fromkeys(LEFT_OUT.split()))
    support = importlib.import_module("test.support")
    support.use_resources = ()
    support.verbose = 0
    support.check_impl_detail = lambda **guards: bool(guards) and not any(guards.values())
    helper = importlib.import_module("test.support.import_helper")
    helper.frozen_modules = lambda enabled=True: contextlib.nullcontext()
    module = importlib.import_module("test." + sys.argv[1].replace("test_datetime", "datetimetester"))
    if sys.argv[1] in ("test_io", "test_decimal"):  # These set up their classes there.
        module.load_tests(unittest.defaultTestLoader, unittest.TestSuite(), None)
    # Children need PYTHONPATH to find `test`.
    importlib.import_module("test.support.script_helper").interpreter_requires_environment = lambda: True
    known = list(discover(module))
    with open(sys.argv[2]) as listing:
        tests = listing.read().split()
    for test in () if tests else known:
        report("found", test)
    unittest.TestSuite(make(module, test) for test in tests if test in known).run(Reporter())
    report("end", "")
    os._exit(0)  # A test that failed may have left a thread waiting.


if __name__ == "__main__":
    main()
