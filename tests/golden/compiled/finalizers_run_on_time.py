class Counted:
    freed = 0

    def __del__(self):
        Counted.freed += 1


def late():
    count = 0
    for turn in range(1, 20_001):
        thing = Counted()
        thing = None
        count += Counted.freed != turn
    return count


print(late())
