from os import path
from pathlib import Path, PurePath

for text in "", "/", "//a", "a/b/", "/a//b/../c.tar.gz", ".rc", "../../x/./y.", "///":
    print(path.split(text), path.splitext(text), path.normpath(text), path.join(text, "z"))
    each = PurePath(text)
    print(repr(each), each.parts, each.name, each.stem, each.suffixes, each.parent, list(each.parents))
print(path.relpath("/a/b/c", "/a/d"), path.commonpath(["/a/b/c", "/a/bb"]), path.commonprefix(["abc", "abd"]))
print("x" / Path("a") / "b.txt", Path("a/b.txt").with_suffix(".md"), Path("/a/b").relative_to("/a"))
print(Path("a/b.py").match("*.py"), Path("a/b.py").match("/*.py"), Path("a1").match("[a-c][!x]"), Path("a") < Path("b"))
