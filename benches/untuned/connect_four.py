"""Play Connect Four against itself with an alpha-beta search."""

WIDTH, HEIGHT = 7, 6
DIRECTIONS = ((1, 0), (0, 1), (1, 1), (1, -1))


class Board:
    def __init__(self):
        self.columns = [[] for _ in range(WIDTH)]
        self.player = "X"

    def moves(self):
        return [x for x in (3, 2, 4, 1, 5, 0, 6) if len(self.columns[x]) < HEIGHT]

    def at(self, x, y):
        if 0 <= x < WIDTH and 0 <= y < len(self.columns[x]):
            return self.columns[x][y]
        return None

    def play(self, x):
        self.columns[x].append(self.player)
        self.player = "O" if self.player == "X" else "X"

    def undo(self, x):
        self.player = self.columns[x].pop()

    def longest_run(self, x):
        y = len(self.columns[x]) - 1
        piece, longest = self.at(x, y), 0
        for dx, dy in DIRECTIONS:
            run = 1
            for sign in (1, -1):
                step = sign
                while self.at(x + dx * step, y + dy * step) == piece:
                    run += 1
                    step += sign
            longest = max(longest, run)
        return longest


def search(board, depth, alpha, beta):
    best, choice = -1000, None
    for x in board.moves():
        board.play(x)
        run = board.longest_run(x)
        if run >= 4:
            score = 100 + depth
        elif depth == 0:
            score = run
        else:
            score = run - search(board, depth - 1, run - beta, run - alpha)[0]
        board.undo(x)
        if score > best:
            best, choice = score, x
        alpha = max(alpha, best)
        if alpha >= beta:
            break
    return (0 if choice is None else best), choice


board, game = Board(), []
while board.moves() and not (game and board.longest_run(game[-1]) >= 4):
    game.append(search(board, 6, -1000, 1000)[1])
    board.play(game[-1])
print("".join(map(str, game)))
