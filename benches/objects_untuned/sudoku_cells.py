# Solves a sudoku by cells that tell their groups, and a trail that undoes them.
class Contradiction(Exception):
    pass


class Change:
    def __init__(self, cell, options, earlier):
        self.cell, self.options, self.earlier = cell, options, earlier

    def undo(self):
        self.cell.options = self.options
        return self.earlier


class Cell:
    def __init__(self, board):
        self.board, self.options, self.groups = board, 511, []

    def count(self):
        return COUNTS[self.options]

    def restrict(self, allowed):
        left = self.options & allowed
        if left == self.options:
            return
        if not left:
            raise Contradiction
        self.board.record(self)
        self.options = left
        if self.count() == 1:
            for group in self.groups:
                group.decided(self)


class Group:
    def __init__(self, cells):
        self.cells = cells
        for cell in cells:
            cell.groups.append(self)

    def decided(self, source):
        for cell in self.cells:
            if cell is not source:
                cell.restrict(~source.options)


class Board:
    def __init__(self):
        self.trail, self.guesses = None, 0
        self.cells = cells = [Cell(self) for _ in range(81)]
        for k in range(9):
            Group(cells[9 * k : 9 * k + 9])
            Group(cells[k::9])
            Group([cells[k // 3 * 27 + k % 3 * 3 + j // 3 * 9 + j % 3] for j in range(9)])

    def record(self, cell):
        self.trail = Change(cell, cell.options, self.trail)

    def undo_to(self, mark):
        while self.trail is not mark:
            self.trail = self.trail.undo()

    def tightest(self):
        best = None
        for cell in self.cells:
            if cell.count() > 1 and (best is None or cell.count() < best.count()):
                best = cell
        return best

    def solve(self):
        cell = self.tightest()
        if cell is None:
            return True
        for digit in range(9):
            if cell.options >> digit & 1:
                mark = self.trail
                self.guesses += 1
                try:
                    cell.restrict(1 << digit)
                    if self.solve():
                        return True
                except Contradiction:
                    pass
                self.undo_to(mark)
        return False


COUNTS = [bin(options).count("1") for options in range(512)]
PUZZLE = "8..........36......7..9.2...5...7.......457.....1...3...1....68..85...1..9....4.."
board = Board()
solved = 0
for turn in range(320):
    for cell, given in zip(board.cells, PUZZLE):
        if given != ".":
            cell.restrict(1 << (int(given) + turn) % 9)
    solved += board.solve()
    board.undo_to(None)
print(solved, board.guesses)
