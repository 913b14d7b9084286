# A slice that keeps its length takes the new items, and lets the old ones go from the last to the first.
class Noisy:
    def __init__(self, name):
        self.name = name

    def __del__(self):
        print("gone:", self.name)


items = [0, Noisy("a"), Noisy("b"), 3]
items[1:3] = ["x", "y"]
print(items)
items[:3] = items[2::-1]
items[:] = items
items[9:] = []
items[3:1] = []
print(items, items[::-1], items[-9::-1])
