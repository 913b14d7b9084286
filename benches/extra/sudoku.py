"""Solve a sudoku by backtracking over bit masks."""

PUZZLE = "800000000003600000070090200050007000000045700000100030001000068008500010090000400"


def solve(text):
    grid = [int(digit) for digit in text]
    rows, columns, boxes = [0] * 9, [0] * 9, [0] * 9

    def toggle(cell, digit):
        row, column = divmod(cell, 9)
        rows[row] ^= 1 << digit
        columns[column] ^= 1 << digit
        boxes[row // 3 * 3 + column // 3] ^= 1 << digit

    def fill(cell):
        if cell == 81:
            return True
        if grid[cell]:
            return fill(cell + 1)
        row, column = divmod(cell, 9)
        taken = rows[row] | columns[column] | boxes[row // 3 * 3 + column // 3]
        for digit in range(1, 10):
            if not taken >> digit & 1:
                grid[cell] = digit
                toggle(cell, digit)
                if fill(cell + 1):
                    return True
                toggle(cell, digit)
                grid[cell] = 0
        return False

    for cell, digit in enumerate(grid):
        if digit:
            toggle(cell, digit)
    fill(0)
    return "".join(map(str, grid))


for turn in range(10):
    solution = solve(PUZZLE)
print(solution)
