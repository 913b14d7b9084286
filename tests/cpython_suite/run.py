#!/usr/bin/env python3
"""Runs CPython's own regression tests on an interpreter, one test method at a time.

The tests are read from the `test` package of the Python that runs this script (3.11; on
Debian, the package libpython3.11-testsuite) and are never copied into a repository. Imports
of modules outside modules.txt, `async`, `except*` and memoryview are taken out, and stand_ins/
replaces unittest and test.support. A test counts only if it is in tests.txt: those that
CPython 3.14 passes this way.

  run.py target/release/puffadder                   the share passed, by group
  run.py target/release/puffadder numbers test_dict some groups or modules, with each failure
  run.py --keep DIR ...                             leave the prepared tests in DIR to debug one
  run.py --known FILE [--bless] ...                 fail unless each failure is listed in FILE
  run.py --record python3.14                        rewrite tests.txt
"""

import argparse
import ast
import importlib.util
import resource
import shlex
import shutil
import subprocess
import sys
import tempfile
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
}
SHARED_BY_TESTS = "seq_tests list_tests string_tests mapping_tests test_grammar test_math test_iter"
IN_SCOPE = {*(HERE / "modules.txt").read_text().split(), "unittest", "test"}
SECONDS_PER_RUN = 30


def parse(source):
    return ast.parse(source).body[0]


class WithinScope(ast.NodeTransformer):
    """Turns imports and syntax that are out of scope into errors at run time."""

    def leave_out(self, node):
        return parse("raise SyntaxError('out of scope')")

    visit_AsyncFunctionDef = visit_TryStar = leave_out

    def visit_Name(self, node):
        return ast.Name("out_of_scope", node.ctx) if node.id == "memoryview" else node

    def visit_Import(self, node):
        return [self.check(alias.name, ast.Import([alias])) for alias in node.names]

    def visit_ImportFrom(self, node):
        return self.check(node.module or "", node)

    def check(self, name, node):
        if name in ("codecs", "warnings") and isinstance(node, ast.Import):
            return parse(f"import inert as {name}")
        if name.partition(".")[0] in IN_SCOPE and "mock" not in ast.dump(node):
            return node
        return parse(f"raise ImportError({name!r})")


def tolerant(statement):
    """One broken statement must not take the rest of its file or its test class with it."""
    if isinstance(statement, ast.ImportFrom) and statement.module == "__future__":
        return statement
    if isinstance(statement, ast.ClassDef) and "def test" in ast.unparse(statement):
        statement.body = [tolerant(member) for member in statement.body]
    guard = parse("try: pass\nexcept Exception: pass")
    guard.body = [statement]
    return guard


def prepare(source_dir, folder, modules):
    shutil.copytree(HERE / "stand_ins", folder, dirs_exist_ok=True, copy_function=shutil.copyfile)
    for path in [folder, *folder.rglob("*")]:
        path.chmod(0o755)
    for table in [*source_dir.glob("*_testcases.txt"), source_dir / "floating_points.txt"]:
        shutil.copyfile(table, folder / "test" / table.name)
    for module in {*modules, *SHARED_BY_TESTS.split()}:
        source = source_dir / f"{module}.py"
        if not source.exists():
            source = source_dir / module / "__init__.py"
        tree = WithinScope().visit(ast.parse(source.read_bytes()))
        tree.body = [tolerant(statement) for statement in tree.body]
        text = ast.unparse(ast.fix_missing_locations(tree))
        (folder / "test" / f"{module}.py").write_text(text, encoding="utf-8")


def cap_memory():
    resource.setrlimit(resource.RLIMIT_DATA, (4 << 30, 4 << 30))


def launch(interpreter, folder, module, tests):
    """Returns the (word, test, detail) lines of one process, and how that process ended."""
    (folder / "list.txt").write_text("\n".join(tests))
    command = [*interpreter, "run_module.py", module, "list.txt"]
    try:
        done = subprocess.run(command, cwd=folder, capture_output=True, stdin=subprocess.DEVNULL,
                              timeout=SECONDS_PER_RUN, preexec_fn=cap_memory)
        output, ending = done.stdout, f"exit {done.returncode} {done.stderr[-200:]!r}"
    except subprocess.TimeoutExpired as late:
        output, ending = late.stdout or b"", "timed out"
    lines = output.decode(errors="replace").splitlines()
    return [(line.split(" ", 3) + [""])[1:4] for line in lines if line.startswith("@@ ")], ending


def failures(interpreter, folder, module, tests):
    """Maps each failing test to why. After a crash or a hang it goes on with the next test."""
    failed, left = {}, list(tests)
    while left:
        lines, ending = launch(interpreter, folder, module, left)
        if not lines:
            return failed | dict.fromkeys(left, f"CRASH: module did not load: {ending}")
        failed |= {test: detail for word, test, detail in lines if word == "fail"}
        if lines[-1][0] == "start":
            failed[lines[-1][1]] = f"CRASH: {ending}"
        left = left[left.index(lines[-1][1]) + 1:]
    return failed


def record(interpreter, folder, modules, listing):
    rows = []
    for module in modules:
        found = [test for _, test, _ in launch(interpreter, folder, module, [])[0]]
        failed = failures(interpreter, folder, module, found)
        rows += [f"{module} {test}\n" for test in found if test not in failed]
        print(f"{module}: {len(found) - len(failed)} of {len(found)} kept")
    listing.write_text("".join(rows))


def score(interpreter, folder, groups, listing, verbose):
    """Prints each group's share and returns the failing tests."""
    counted, failing = [line.split() for line in listing.read_text().splitlines()], []
    for group, modules in groups.items():
        passed = total = crashes = 0
        for module in modules:
            tests = [test for owner, test in counted if owner == module]
            failed = failures(interpreter, folder, module, tests)
            passed, total = passed + len(tests) - len(failed), total + len(tests)
            crashes += sum(why.startswith("CRASH") for why in failed.values())
            failing += [f"{module} {test}" for test in failed]
            for test, why in failed.items() if verbose else ():
                print(f"  {module} {test}: {why}")
        print(f"{group}: {passed}/{total} = {100 * passed / total:.1f}%, {crashes} crashed or hung")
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
    args = parser.parse_intermixed_args()

    program, *flags = shlex.split(args.interpreter)
    interpreter = [str(Path(shutil.which(program) or sys.exit(f"{program}: not found")).absolute()), *flags]
    groups = {group: [f"test_{name}" for name in names.split()] for group, names in GROUPS.items()}
    if args.only:
        groups = {name: groups.get(name, [name]) for name in args.only}
    modules = [module for members in groups.values() for module in members]
    source_dir = Path(importlib.util.find_spec("test").origin).parent
    with tempfile.TemporaryDirectory() as scratch:
        folder = args.keep or Path(scratch)
        prepare(source_dir, folder, modules)
        if args.record:
            return record(interpreter, folder, modules, args.listing)
        failing = score(interpreter, folder, groups, args.listing, bool(args.only) and not args.quiet)
    if args.known:
        compare(failing, args.known, args.bless)


if __name__ == "__main__":
    main()
