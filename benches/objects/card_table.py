# Players with different strategies play rounds of twenty-one against a dealer.
class Card:
    def __init__(self, rank):
        self.rank = rank

    def points(self):
        return min(self.rank, 10)

    def is_ace(self):
        return self.rank == 1


class Shoe:
    def __init__(self, decks):
        self.cards, self.next, self.seed = [Card(1 + index % 13) for index in range(52 * decks)], 0, 7

    def draw(self):
        if self.next > len(self.cards) - 30:
            self.next = 0
        self.seed = self.seed * 48271 % 2147483647
        chosen = self.next + self.seed % (len(self.cards) - self.next)
        self.cards[self.next], self.cards[chosen] = self.cards[chosen], self.cards[self.next]
        self.next += 1
        return self.cards[self.next - 1]


class Hand:
    def __init__(self):
        self.cards = []

    def add(self, card):
        self.cards.append(card)

    @property
    def total(self):
        hard = sum(card.points() for card in self.cards)
        return hard + 10 if hard <= 11 and any(card.is_ace() for card in self.cards) else hard

    def is_bust(self):
        return self.total > 21

    def outcome_against(self, other):
        if self.is_bust() or other.is_bust():
            return -1 if self.is_bust() else 1
        return (self.total > other.total) - (self.total < other.total)


class StandsAt:
    def __init__(self, limit):
        self.limit = limit

    def wants_card(self, hand, shown):
        return hand.total < self.limit


class WatchesDealer:
    def wants_card(self, hand, shown):
        return hand.total < (17 if shown.is_ace() or shown.points() > 6 else 13)


class CountsCards:
    def wants_card(self, hand, shown):
        return len(hand.cards) < 3 and hand.total < 16


class Player:
    def __init__(self, strategy):
        self.strategy, self.purse = strategy, 0

    def play(self, shoe, shown):
        hand = Hand()
        hand.add(shoe.draw())
        while self.strategy.wants_card(hand, shown):
            hand.add(shoe.draw())
        return hand


shoe, dealer = Shoe(4), Player(StandsAt(17))
players = [Player(strategy) for strategy in (StandsAt(15), WatchesDealer(), CountsCards(), StandsAt(18))]
for _ in range(800_000):
    house = dealer.play(shoe, None)
    for player in players:
        player.purse += player.play(shoe, house.cards[0]).outcome_against(house)
print([player.purse for player in players])
