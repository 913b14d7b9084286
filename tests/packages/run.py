#!/usr/bin/env python3
"""Runs third-party packages' own tests on an interpreter, with pytest.

  run.py target/release/puffadder              every package of list.txt
  run.py "target/release/puffadder -X jit=always" toolz click
  run.py --bless ...                           rewrite these packages' lines in known_failures.txt

It fails unless each test that fails is listed there. The packages come from PyPI into a cache, and are never
copied into a repository.
"""

import argparse
import os
import re
import shlex
import shutil
import subprocess
import sys
import tarfile
from pathlib import Path

HERE = Path(__file__).resolve().parent
KNOWN = HERE / "known_failures.txt"
CACHE = Path(os.environ.get("XDG_CACHE_HOME", Path.home() / ".cache")) / "puffadder-package-tests"
PYTEST = "-m pytest -v --tb=short -p no:cacheprovider --continue-on-collection-errors -o addopts= -o filterwarnings="
PYTEST += " -o console_output_style=classic"
SECONDS_PER_PACKAGE = 900


def pip(*arguments: str | Path) -> None:
    environment = {**os.environ, "PIP_ROOT_USER_ACTION": "ignore"}
    subprocess.run([sys.executable, "-m", "pip", "-q", *arguments], check=True, env=environment)


def fetch(pins: list[str]) -> Path:
    """A folder with the first package's sources in `sources`, and all of them installed in `site`."""
    folder = CACHE / pins[0]
    record = folder / "pins.txt"
    if not record.exists() or record.read_text().split() != pins:
        shutil.rmtree(folder, ignore_errors=True)
        pip("install", "--no-compile", "--target", folder / "site", "pytest==8.4.2", *pins)
        pip("download", "--no-deps", "--no-binary", pins[0].partition("==")[0], "--dest", folder, pins[0])
        with tarfile.open(next(folder.glob("*.tar.gz"))) as archive:
            archive.extractall(folder / "sources")
        record.write_text("\n".join(pins))
    return folder


def run_tests(interpreter: list[str], folder: Path, arguments: list[str]) -> tuple[int, set[str]]:
    """How many tests passed, and those that failed."""
    log = folder / "latest.log"
    with log.open("w") as output:
        status = subprocess.run(
            [*interpreter, *PYTEST.split(), *arguments], cwd=next((folder / "sources").iterdir()),
            env={**os.environ, "PYTHONPATH": str(folder / "site")}, stdin=subprocess.DEVNULL, stdout=output,
            stderr=output, timeout=SECONDS_PER_PACKAGE,
        ).returncode  # fmt: skip
    text = log.read_text(errors="replace")
    totals = re.search(r"^=+ .*?(\d+) passed.* =+$", text, re.MULTILINE)
    if status not in (0, 1) or not totals:
        sys.exit(f"pytest ended with status {status}; see {log}")
    failed = re.findall(r"^(?:FAILED|ERROR) (\S+\.py.*?)(?: - .*)?$", text.rpartition("short test summary")[2], re.M)
    return int(totals[1]), set(failed)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("interpreter")
    parser.add_argument("names", nargs="*")
    parser.add_argument("--bless", action="store_true")
    options = parser.parse_intermixed_args()
    program, *flags = shlex.split(options.interpreter)
    interpreter = [os.path.abspath(shutil.which(program) or sys.exit(f"{program}: not found")), *flags]
    rows = [line.partition(" | ") for line in (HERE / "list.txt").read_text().splitlines() if line[0] != "#"]
    packages = {pins.partition("==")[0]: (pins.split(), arguments.split()) for pins, _, arguments in rows}
    known, new = set(KNOWN.read_text().splitlines()), set()
    for name in options.names or packages:
        pins, arguments = packages.get(name) or sys.exit(f"{name} is not in list.txt")
        folder = fetch(pins)
        passed, failed = run_tests(interpreter, folder, arguments)
        print(f"{pins[0]:28}{passed:6} passed{len(failed):5} failed   {folder / 'latest.log'}", flush=True)
        failing = {f"{name} {test}" for test in failed}
        new |= failing - known
        known = {line for line in known if not line.startswith(f"{name} ")} | failing
    if options.bless:
        KNOWN.write_text("".join(f"{line}\n" for line in sorted(known)))
    elif new:
        sys.exit("newly failing:\n" + "\n".join(sorted(new)))


if __name__ == "__main__":
    main()
