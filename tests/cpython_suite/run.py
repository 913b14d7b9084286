#!/usr/bin/env python3
"""Runs CPython's own regression tests on an interpreter, one test method at a time.

The tests are read from the `test` package of the Python that runs this script (3.11; on
Debian, the package libpython3.11-testsuite) and are never copied into a repository. They run
under the interpreter's own `unittest`, with that package's `test.support`. A test counts only if it
is in tests.txt: those that CPython 3.14 passes quickly, without its internals or the network.

  run.py target/release/puffadder                   the share passed, by group
  run.py target/release/puffadder numbers test_dict some groups or modules, with each failure
  run.py --keep DIR ...                             leave the prepared tests in DIR to debug one
  run.py --known FILE [--bless] ...                 fail unless each failure is listed in FILE
  run.py --record python3.14                        rewrite tests.txt
  run.py --tests DIR --listing FILE ...             use another version's `test` package
"""

import argparse
import ast
import importlib.util
import os
import resource
import shlex
import shutil
import signal
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

HERE = Path(__file__).resolve().parent
GROUPS = {
    "numbers": "int long range bool index pow float complex int_literal unary numeric_tower math",
    "language": "grammar scope class generators exceptions raise with patma fstring"
    " named_expressions keywordonlyarg positional_only_arg augassign binop richcmp compare"
    " contains iter decorators property super subclassinit isinstance yield_from"
    " exception_variations dictcomps format builtin",
    "containers": "list tuple dict set unicode bytes slice sort enumerate dictviews",
    "library": "itertools functools collections deque defaultdict heapq bisect operator random"
    " copy string re dataclasses contextlib abc fractions cmath",
    "async": "coroutines asyncgen except_star exception_group contextlib_async",
    "data": "memoryview struct csv codecs decimal datetime pickle ast typing enum",
    "system": "weakref weakset threading thread threading_local context atexit queue io os subprocess"
    " tempfile mmap",
}
SHARED_BY_TESTS = "seq_tests list_tests string_tests mapping_tests pickletester datetimetester"
SHARED_BY_TESTS += " test_grammar test_math test_iter"
SECONDS_OF_SILENCE = 20
SECONDS_PER_TEST = 0.25


def parse(source):
    return ast.parse(source).body[0]


def tolerant(statement):
    """One broken statement must not take the rest of its file or its test class with it."""
    if isinstance(statement, ast.Expr) and isinstance(statement.value, ast.Constant):
        return statement
    if isinstance(statement, ast.ImportFrom) and statement.module == "__future__":
        return statement
    if isinstance(statement, ast.ClassDef) and "def test" in ast.unparse(statement):
        statement.body = [tolerant(member) for member in statement.body]
    guard = parse("try: pass\nexcept Exception: pass")
    guard.body = [statement]
    return guard


def prepare(source_dir, folder, modules):
    """Makes a `test` package of links to the real one, but for these modules."""
    package = folder / "test"
    shutil.rmtree(package, ignore_errors=True)
    package.mkdir(parents=True)
    for module in {*modules, *SHARED_BY_TESTS.split()}:
        if (source := source_dir / f"{module}.py").exists():
            tree = ast.parse(source.read_bytes())
            tree.body = [tolerant(statement) for statement in tree.body]
            (package / source.name).write_text(ast.unparse(ast.fix_missing_locations(tree)), encoding="utf-8")
    for source in source_dir.iterdir():
        if source.name != "__pycache__" and not (package / source.name).exists():
            (package / source.name).symlink_to(source)
    shutil.copyfile(HERE / "run_module.py", folder / "run_module.py")


def cap_memory():
    resource.setrlimit(resource.RLIMIT_DATA, (4 << 30, 4 << 30))


def wait_while_it_writes(process, output):
    written = 0
    while True:
        try:
            return f"exit {process.wait(SECONDS_OF_SILENCE)}"
        except subprocess.TimeoutExpired:
            if written == (written := os.fstat(output.fileno()).st_size):
                os.killpg(process.pid, signal.SIGKILL)
                process.wait()
                return "timed out"


def launch(interpreter, folder, module, tests):
    """Returns the (word, test, detail) lines of one process, and how that process ended."""
    environment = {name: value for name, value in os.environ.items() if not name.startswith("PYTHON")}
    environment |= {"PYTHONPATH": str(folder), "PYTHONPYCACHEPREFIX": str(folder / "cache")}
    with tempfile.TemporaryDirectory(dir=folder) as scratch, tempfile.TemporaryFile() as output:
        listing = Path(scratch, "list.txt")
        listing.write_text("\n".join(tests))
        command = [*interpreter, folder / "run_module.py", module, listing]
        process = subprocess.Popen(command, cwd=scratch, env=environment, stdin=subprocess.DEVNULL, stdout=output,
                                   stderr=output, start_new_session=True)
        ending = wait_while_it_writes(process, output)
        output.seek(0)
        lines = output.read().decode(errors="replace").splitlines()
    reports = [(line.split(" ", 3) + [""])[1:4] for line in lines if line.startswith("@@ ")]
    return reports, f"{ending} {lines[-1][:200] if lines else ''}"


def outcomes(interpreter, folder, module, tests):
    """Maps each test to its seconds, or to why it failed. After a crash or a hang it goes on with the next test."""
    found, left = {}, list(tests)
    while left:
        lines, ending = launch(interpreter, folder, module, left)
        if not lines:
            return found | dict.fromkeys(left, f"CRASH: module did not load: {ending}")
        for word, test, detail in lines:
            found[test] = {"start": f"CRASH: {ending}", "fail": detail}.get(word) or float(detail or 0)
        left = [] if lines[-1][0] == "end" else left[left.index(lines[-1][1]) + 1:]
    return {test: found.get(test, "did not run") for test in tests}


def for_each(function, modules):
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        return dict(zip(modules, pool.map(function, modules)))


def counted(listing):
    return [line.split() for line in listing.read_text().splitlines()] if listing.exists() else []


def record(interpreter, folder, modules, listing):
    before = counted(listing)

    def quick_passes(module):
        found = [test for word, test, _ in launch(interpreter, folder, module, [])[0] if word == "found"]
        limits = {test: SECONDS_OF_SILENCE for owner, test in before if owner == module}
        kept = [test for test, outcome in outcomes(interpreter, folder, module, found).items()
                if isinstance(outcome, float) and outcome < limits.get(test, SECONDS_PER_TEST)]
        print(f"{module}: {len(kept)} of {len(found)} kept")
        return kept

    rows = [row for row in before if row[0] not in modules]
    rows += [[module, test] for module, tests in for_each(quick_passes, modules).items() for test in tests]
    listing.write_text("".join(f"{module} {test}\n" for module, test in sorted(rows)))


def score(interpreter, folder, groups, listing, verbose):
    """Prints each group's share and returns the failing tests."""
    rows, failing = counted(listing), []
    results = for_each(
        lambda module: outcomes(interpreter, folder, module, [test for owner, test in rows if owner == module]),
        [module for modules in groups.values() for module in modules],
    )
    for group, modules in groups.items():
        total = sum(len(results[module]) for module in modules)
        failed = {f"{module} {test}": why for module in modules for test, why in results[module].items()
                  if isinstance(why, str)}
        failing += failed
        for test, why in failed.items() if verbose else ():
            print(f"  {test}: {why}")
        passed, crashes = total - len(failed), sum(why.startswith("CRASH") for why in failed.values())
        print(f"{group}: {passed}/{total} = {100 * passed / max(total, 1):.1f}%, {crashes} crashed or hung")
    return failing


def compare(failing, known, bless):
    if bless:
        known.write_text("".join(f"{test}\n" for test in failing))
    elif new := sorted(set(failing) - set(known.read_text().splitlines())):
        sys.exit("newly failing:\n" + "\n".join(new))


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("interpreter")
    parser.add_argument("only", nargs="*", help="groups or modules")
    parser.add_argument("--keep", type=Path)
    parser.add_argument("--record", action="store_true")
    parser.add_argument("--known", type=Path, help="the tests that are allowed to fail")
    parser.add_argument("--bless", action="store_true", help="rewrite the --known file")
    parser.add_argument("--quiet", action="store_true", help="totals only")
    parser.add_argument("--listing", type=Path, default=HERE / "tests.txt")
    parser.add_argument("--tests", type=Path, help="the folder of a `test` package")
    args = parser.parse_intermixed_args()

    program, *flags = shlex.split(args.interpreter)
    interpreter = [str(Path(shutil.which(program) or sys.exit(f"{program}: not found")).absolute()), *flags]
    groups = {group: [f"test_{name}" for name in names.split()] for group, names in GROUPS.items()}
    if args.only:
        groups = {name: groups.get(name, [name]) for name in args.only}
    modules = [module for members in groups.values() for module in members]
    cap_memory()
    signal.signal(signal.SIGINT, signal.default_int_handler)  # A background job ignores it, and so would the tests.
    source_dir = args.tests or Path(importlib.util.find_spec("test").origin).parent
    with tempfile.TemporaryDirectory() as scratch:
        folder = (args.keep or Path(scratch)).absolute()
        prepare(source_dir, folder, modules)
        if args.record:
            return record(interpreter, folder, modules, args.listing)
        failing = score(interpreter, folder, groups, args.listing, bool(args.only) and not args.quiet)
    if args.known:
        compare(failing, args.known, args.bless)


if __name__ == "__main__":
    main()
