# `dir` lists the parts of a module that have not been loaded yet.
PARTS = "collections.Counter dataclasses.asdict enum.Flag functools.singledispatch os.walk re.I string.Template typing.TextIO"
for part in PARTS.split():
    module, name = part.split(".")
    print(part, dir(__import__(module)).count(name))
