# Accounts, money as a value class, transactions as context managers, and observers.
from functools import wraps


class Overdrawn(Exception):
    pass


class Money:
    def __init__(self, cents):
        self.cents = cents

    def __add__(self, other):
        return Money(self.cents + other.cents)

    def __neg__(self):
        return Money(-self.cents)

    def __lt__(self, other):
        return self.cents < other.cents


def counted(method):
    @wraps(method)
    def wrapper(self, *args, **kwargs):
        self.operations += 1
        return method(self, *args, **kwargs)

    return wrapper


class Account:
    def __init__(self, listeners):
        self._balance, self.operations, self.listeners = Money(5000), 0, listeners

    @property
    def balance(self):
        return self._balance

    @balance.setter
    def balance(self, amount):
        self._balance = amount
        for listener in self.listeners:
            listener(self)

    def limit(self):
        return Money(0)

    @counted
    def post(self, amount, *, forced=False):
        if not forced and self.balance + amount < self.limit():
            raise Overdrawn(amount)
        self.balance += amount


class Credit(Account):
    def limit(self):
        return super().limit() + Money(-2000)


class Transaction:
    def __init__(self, bank):
        self.bank = bank

    def __enter__(self):
        self.bank.open += 1
        return self

    def __exit__(self, kind, error, traceback):
        self.bank.open -= 1
        self.bank.refused += kind is not None
        return kind is Overdrawn


class Bank:
    def __init__(self):
        self.open = self.refused = self.peak = 0
        self.accounts = [(Credit if k % 3 else Account)([self.notice]) for k in range(50)]

    def notice(self, account):
        self.peak = max(self.peak, account.balance.cents)

    def transfer(self, source, target, amount):
        with Transaction(self):
            self.accounts[source].post(-amount)
            self.accounts[target].post(amount, forced=True)


bank, seed = Bank(), 11
for _ in range(16_000_000):
    seed = seed * 48271 % 2147483647
    bank.transfer(seed % 50, seed // 50 % 50, Money(seed % 400))
print(bank.refused, bank.peak, sum(account.operations for account in bank.accounts))
