# A file system in memory: paths are resolved through folders and links, and observers hear of changes.
class Entry:
    parent = None

    def resolved(self):
        return self

    def notify(self, change):
        if self.parent is not None:
            self.parent.notify(change)


class File(Entry):
    def __init__(self, size):
        self.bytes = size

    def size(self):
        return self.bytes

    def write(self, size):
        change, self.bytes = Resized(self, size - self.bytes), size
        self.notify(change)


class Link(Entry):
    def __init__(self, target):
        self.target = target

    def resolved(self):
        return self.target.resolved()

    def size(self):
        return 1


class Folder(Entry):
    def __init__(self):
        self.entries, self.observers = {}, []

    def add(self, name, entry):
        self.entries[name], entry.parent = entry, self

    def child(self, name):
        return self.entries[name].resolved()

    def size(self):
        return sum(entry.size() for entry in self.entries.values())

    def notify(self, change):
        for observer in self.observers:
            observer.hear(change)
        super().notify(change)


class Resized:
    def __init__(self, file, growth):
        self.file, self.growth = file, growth


class Quota:
    def __init__(self):
        self.used = 0

    def hear(self, change):
        self.used += change.growth


class Journal:
    def __init__(self):
        self.shrunk = 0

    def hear(self, change):
        if change.growth < 0:
            self.shrunk += 1


class Path:
    def __init__(self, names):
        self.names = names

    def follow(self, entry):
        for name in self.names:
            entry = entry.child(name)
        return entry


def tree(depth):
    if depth == 0:
        return File(100)
    folder = Folder()
    folder.observers.append(Quota())
    for name in ("src", "docs", "tests"):
        folder.add(name, tree(depth - 1))
    folder.add("latest", Link(folder.child("docs")))
    return folder


root, journal, total = tree(4), Journal(), 0
root.observers.append(journal)
NAMES = ["src", "docs", "tests", "latest"]
paths = [Path([NAMES[number * 11 >> shift & 3] for shift in (0, 2, 4, 6)]) for number in range(101)]
for turn in range(15_000_000):
    paths[turn % 101].follow(root).write(turn % 997)
    if turn % 200 == 0:
        total += root.size()
print(total, root.observers[0].used, journal.shrunk)
