"""Relax the temperatures of a plate with one hot edge."""

SIZE = 110


def relax(plate):
    change = 0
    for r in range(1, SIZE - 1):
        above, row, below = plate[r - 1 : r + 2]
        for c in range(1, SIZE - 1):
            new = (above[c] + below[c] + row[c - 1] + row[c + 1]) / 4
            change = max(change, abs(new - row[c]))
            row[c] = new
    return change


plate = [[100] * SIZE] + [[0] * SIZE for _ in range(SIZE - 1)]
for sweep in range(400):
    change = relax(plate)
print(f"{change:.6f} {plate[20][SIZE // 2]:.6f}")
