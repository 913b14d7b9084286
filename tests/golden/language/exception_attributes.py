for e in [OSError(2, "No", "f"), OSError(13, "No", "f", None, "g"), OSError("x"), KeyError("k"), KeyError(), StopIteration(1, 2), SystemExit(1, 2),
          ImportError("m", name="n"), SyntaxError("m", ("f", 1, 2, "t")), UnicodeDecodeError("utf-8", b"\xff", 0, 1, "why"), Exception(1, 2)]:
    print(repr(e), e, e.args, [getattr(e, n) for n in ("errno", "filename", "value", "code", "name", "lineno", "reason") if hasattr(e, n)])
class Mine(ValueError, KeyError):
    def __init__(self, a, b): self.b = b
print(repr(Mine(1, 2)), vars(Mine(1, b=2)), Mine("a", b=2))
def tree(c, depth=0):
    if c.__module__ == "builtins" and c.__name__[0] != "_" and "Group" not in c.__name__:
        print(" " * depth + c.__name__)
        for sub in sorted(c.__subclasses__(), key=str): tree(sub, depth + 1)
tree(BaseException)
