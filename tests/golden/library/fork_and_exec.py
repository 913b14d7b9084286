"""The call under `subprocess`."""

import os
from _posixsubprocess import fork_exec


def run(arguments, candidates, folder=None, environment=None, prepare=None):
    output, childs_output = os.pipe()
    errors, childs_errors = os.pipe()
    child = fork_exec(
        arguments, candidates, True, (childs_errors,), folder, environment, -1, -1, output, childs_output, -1,
        childs_output, errors, childs_errors, True, False, -1, None, None, None, -1, prepare,
    )
    os.close(childs_output)
    os.close(childs_errors)
    with open(output) as output, open(errors) as errors:
        print(repr(output.read()), repr(errors.read()), os.waitstatus_to_exitcode(os.waitpid(child, 0)[1]))


run(["sh", "-c", "pwd; echo $WORD >&2; exit 3"], [b"/nowhere/sh", b"/bin/sh"], "/", [b"WORD=hello"])
run(["sh", "-c", "kill $$"], [b"/bin/sh"])
run(["sh"], [b"/nowhere/sh"])
run(["sh"], [b"/bin/sh"], "/nowhere")
run(["sh"], [b"/bin/sh"], prepare=lambda: 1 / 0)
