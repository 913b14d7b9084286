import errno, fnmatch, glob, os, shutil, stat, tarfile
from pathlib import Path

top = Path(os.environ.get("TMPDIR", "/tmp"), f"files_and_folders_{os.urandom(8).hex()}")
top.mkdir()
os.chdir(top)
try:
    os.makedirs("a/b")
    Path("a/one.txt").write_text("one")
    Path("a/b/two.py").write_bytes(b"two")
    os.symlink("b", "a/link")
    os.symlink("nowhere", "a/broken")
    os.utime("a/one.txt", ns=(1, 2_000_000_003))
    os.chmod("a/one.txt", 0o640)
    with os.scandir("a") as entries:
        for entry in sorted(entries, key=os.fspath):
            print(entry, entry.path, entry.is_dir(), entry.is_dir(follow_symlinks=False), entry.is_file(), entry.is_symlink())
    shutil.copytree("a", "c", symlinks=True)
    copied = os.stat("c/one.txt")
    print(copied.st_mtime_ns, stat.filemode(copied.st_mode), os.readlink("c/link"), sorted(os.listdir(b"c")))
    print(sorted(glob.glob("**/*.py", recursive=True)), sorted(map(str, Path().rglob("*.txt"))), fnmatch.filter(["x.c"], "*.[ch]"))
    folder = os.open("a", os.O_RDONLY)
    os.rename("one.txt", "uno.txt", src_dir_fd=folder, dst_dir_fd=folder)
    print(sorted(os.listdir(folder)), os.stat("uno.txt", dir_fd=folder).st_size, os.get_inheritable(folder))
    os.close(folder)
    with tarfile.open("all.tar", "w") as archive:
        archive.add("a/b")
    with tarfile.open("all.tar") as archive:
        print(archive.getnames(), archive.extractfile("a/b/two.py").read())
    shutil.move("c", "d")
    shutil.rmtree("a")
    print(sorted((folder, sorted(files)) for folder, _, files in os.walk(".")))
    for fail in [lambda: os.rmdir("d"), lambda: os.scandir("a"), lambda: os.waitpid(-1, 0), lambda: os.dup(999)]:
        try:
            fail()
        except OSError as error:
            print(type(error).__name__, errno.errorcode[error.errno], error.filename)
finally:
    os.chdir("/")
    shutil.rmtree(top)

reader, writer = os.pipe()
os.write(writer, b"piped")
print(os.read(reader, 9), os.waitstatus_to_exitcode(os.system("exit 3")), top.exists(), flush=True)
os.execv(shutil.which("echo"), ["echo", "replaced"])
