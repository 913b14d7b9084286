class Shouting(str):
    def __getitem__(self, index):
        return "!"


def ends(sequence):
    try:
        return sequence[0], sequence[-1], sequence[True], sequence[2]
    except IndexError as error:
        return error


def store(target, index, value):
    try:
        target[index] = value
    except (IndexError, TypeError, ValueError) as error:
        return error
    return target


for sequence in ("abc", "aéc", b"abc", bytearray(b"abc"), Shouting("abc"), "ab", b"", [1, 2, 3]) * 2:
    print(ends(sequence), [ord(item) if isinstance(item, str) else item for item in sequence])
for index, value in (0, 1), (-1, 255), (2, 1), (0, 256), (0, -1), (0, "a"), (1, True):
    print(store(bytearray(2), index, value), store(b"ab", index, value))
