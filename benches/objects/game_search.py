# Alpha-beta search in the game of kalah, with positions as immutable objects.
class Position:
    def __init__(self, pits, player):
        self.pits, self.player = pits, player

    def own_pits(self):
        return range(7 * self.player, 7 * self.player + 6)

    def store(self, player):
        return 7 * player + 6

    def moves(self):
        return [Move(pit) for pit in self.own_pits() if self.pits[pit]]

    def score(self):
        return self.pits[self.store(0)] - self.pits[self.store(1)]


class Move:
    def __init__(self, pit):
        self.pit = pit

    def apply(self, position):
        pits, place = list(position.pits), self.pit
        seeds, pits[place] = pits[place], 0
        while seeds:
            place = (place + 1) % 14
            if place != position.store(1 - position.player):
                pits[place] += 1
                seeds -= 1
        goes_again = place == position.store(position.player)
        return Position(pits, position.player if goes_again else 1 - position.player)


class Window:
    def __init__(self, low, high):
        self.low, self.high = low, high

    def narrowed(self, player, score):
        return Window(max(self.low, score), self.high) if player == 0 else Window(self.low, min(self.high, score))

    def is_closed(self):
        return self.low >= self.high

    def bound(self, player):
        return self.high if player else self.low


class Searcher:
    def __init__(self):
        self.visited = 0

    def search(self, position, depth, window):
        self.visited += 1
        moves = position.moves() if depth else []
        if not moves:
            return position.score()
        for move in moves:
            window = window.narrowed(position.player, self.search(move.apply(position), depth - 1, window))
            if window.is_closed():
                break
        return window.bound(position.player)


searcher = Searcher()
for seeds in 3, 4, 5:
    print(searcher.search(Position(([seeds] * 6 + [0]) * 2, 0), 12, Window(-99, 99)), searcher.visited)
