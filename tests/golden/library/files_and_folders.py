import fileinput
import os
from pathlib import Path

root = Path(os.environ.get("TMPDIR", "/tmp")) / f"files_and_folders_{os.getpid()}"
(root / "a" / "b").mkdir(parents=True)
os.chdir(root)
Path("a/one.txt").write_text("1\n2\n")
Path("a/b/two.txt").write_bytes(b"3")
Path("empty").touch()
os.symlink("a/b", "link")
print(sorted(map(str, Path().rglob("*.txt"))), sorted(os.listdir()), os.path.getsize("a/one.txt"))
print([(top, folders, files) for top, folders, files in os.walk("a")])
print(Path("link").is_symlink(), Path("link/../one.txt").resolve().relative_to(Path.cwd()), os.path.isfile("a"))
for line in fileinput.input(["a/one.txt", "link/two.txt"]):
    print(fileinput.filename(), fileinput.lineno(), fileinput.filelineno(), repr(line))
for line in fileinput.input("a/one.txt", inplace=True):
    print(int(line) * 10)
print(Path("a/one.txt").read_text().split())
for slip in lambda: os.rmdir("a"), lambda: os.rename("no", "where"), lambda: os.mkdir("a"), lambda: os.stat("a\0"):
    try:
        slip()
    except (OSError, ValueError) as error:
        print(type(error).__name__, error)
for name in "a/one.txt", "a/b/two.txt", "empty", "link":
    os.remove(name)
os.removedirs("a/b")
root.rmdir()
print(root.exists())
