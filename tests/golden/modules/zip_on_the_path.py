import os
import sys
import tempfile
import subprocess
import zipfile

with tempfile.TemporaryDirectory() as folder:
    archive = os.path.join(folder, "shelf.zip")
    with zipfile.ZipFile(archive, "w", zipfile.ZIP_DEFLATED) as file:
        file.writestr("lib/tools/__init__.py", "from .inner import where")
        file.writestr("lib/tools/inner.py", "where = 'zipped'\nif __name__ == '__main__': print('run', where)")
        file.writestr("lib/both.py", "where = 'zipped'")
    for name in "both", "after":
        with open(os.path.join(folder, name + ".py"), "w") as file:
            file.write("where = 'plain'")
    environment = {**os.environ, "PYTHONPATH": f"{archive}/lib:{folder}"}
    script = "import both, tools, after, json; print(both.where, tools.where, after.where, type(tools.__loader__).__name__)"
    for arguments in ["-c", script], ["-m", "tools.inner"]:
        print(subprocess.run([sys.executable, "-B", *arguments], env=environment, capture_output=True, text=True).stdout, end="")
