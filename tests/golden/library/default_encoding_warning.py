import subprocess
import sys

script = """
import io, os, pathlib, sys
open(os.devnull).close()
open(os.devnull, encoding="locale").close(), open(os.devnull, "rb").close()
pathlib.Path(os.devnull).read_text()
print(sys.flags.warn_default_encoding, io.text_encoding("ascii"))
"""
for options in [], ["-X", "warn_default_encoding"]:
    run = subprocess.run([sys.executable, *options, "-c", script], capture_output=True, text=True)
    print(run.stdout, [line for line in run.stderr.splitlines() if "Warning" in line])
