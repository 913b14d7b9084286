from collections import Counter, defaultdict


class Loud(dict):
    def __getitem__(self, key):
        return "overridden"


keys = -1, -2, 1, 1.0, True, 2**61 - 1, 0, "ab", "".join("ab"), (1, -1), (1, -2), (1.0, -1), ()
for table in {}, Counter(), defaultdict(int), Loud():
    seen = set()
    for index, key in enumerate(keys):
        print(table[key] if key in table else "-", "old" if key in seen else "new", end=" ")
        table[key] = index
        seen.add(key)
    print(len(table))
