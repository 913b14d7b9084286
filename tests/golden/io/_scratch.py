"""Importing this moves to an empty folder, which `leave` removes."""
import os

home = os.getcwd()
folder = os.path.join(os.environ.get("TMPDIR", "/tmp"), f"scratch_{os.getpid()}")
os.mkdir(folder)
os.chdir(folder)


def leave():
    for place, folders, files in os.walk(folder, topdown=False):
        for name in files + folders:
            path = os.path.join(place, name)
            (os.remove if os.path.islink(path) or os.path.isfile(path) else os.rmdir)(path)
    os.chdir(home)
    os.rmdir(folder)
