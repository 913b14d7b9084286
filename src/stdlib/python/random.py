"""Pseudo-random numbers, choices and distributions. A seed gives the same results as on CPython."""

import _random
from math import acos, ceil, cos, e, exp, floor, isfinite, lgamma, log, log2, pi, sin, sqrt, tau
from sys import intern

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable, Sequence
    from typing import Any, NoReturn, TypeVar

    T = TypeVar("T")

NV_MAGICCONST = 4 * exp(-0.5) / sqrt(2.0)
SG_MAGICCONST = 1.0 + log(4.5)
LOG4 = log(4.0)
TWOPI = tau
BPF = 53
RECIP_BPF = 2.0**-BPF


def _running_totals(weights: "Iterable[Any]") -> "list[Any]":
    from itertools import accumulate

    return list(accumulate(weights))


def _old_text_seed(text: str | bytes) -> int:
    codes = list(text) if isinstance(text, bytes) else list(map(ord, text))
    seed = codes[0] << 7 if codes else 0
    for code in codes:
        seed = (seed * 1000003 ^ code) % 2**64
    return seed ^ len(codes)


class Random(_random.Random):
    """A generator with a state of its own. A subclass may replace random() or getrandbits(), and the rest follows."""

    VERSION = 3
    _randbelow: "Any"
    _randbelow_with_getrandbits = vars(_random.Random)["_randbelow"]

    def __init__(self, x: "Any" = None) -> None:
        self.seed(x)
        self.gauss_next: float | None = None

    def __init_subclass__(cls, /, **keywords: "Any") -> None:
        # Ints are drawn from whichever source of randomness the nearest class defines.
        for names in map(vars, cls.__mro__):
            if "_randbelow" in names:
                return
            if "getrandbits" in names or "random" in names:
                has_bits = "getrandbits" in names
                cls._randbelow = cls._randbelow_with_getrandbits if has_bits else cls._randbelow_without_getrandbits
                return

    def _randbelow_without_getrandbits(self, n: int, maxsize: int = 1 << BPF) -> int:
        if n >= maxsize:
            return floor(self.random() * n)
        fair_share = (maxsize - maxsize % n) / maxsize
        while (fraction := self.random()) >= fair_share:
            pass
        return floor(fraction * maxsize) % n

    def seed(self, a: "Any" = None, version: int = 2) -> None:
        """Start the sequence for a number, a str or bytes; with None, from the system's randomness."""
        if version == 1 and isinstance(a, (str, bytes)):
            a = _old_text_seed(a)
        elif version == 2 and isinstance(a, (str, bytes, bytearray)):
            from hashlib import sha512

            data = a.encode() if isinstance(a, str) else bytes(a)
            a = int.from_bytes(data + sha512(data).digest())
        elif a is not None and not isinstance(a, (int, float, str, bytes, bytearray)):
            raise TypeError("The only supported seed types are:\nNone, int, float, str, bytes, and bytearray.")
        super().seed(a)
        self.gauss_next = None

    def getstate(self) -> "Any":
        """The state, for setstate() to go back to."""
        return self.VERSION, super().getstate(), self.gauss_next

    def setstate(self, state: "Any") -> None:
        """Go back to what getstate() returned."""
        if state[0] not in (2, self.VERSION):
            raise ValueError(f"state with version {state[0]} passed to Random.setstate() of version {self.VERSION}")
        _, words, self.gauss_next = state
        super().setstate(words)

    def __getstate__(self) -> "Any":
        return self.getstate()

    def __setstate__(self, state: "Any") -> None:
        self.setstate(state)

    def __reduce__(self) -> "Any":
        return type(self), (), self.getstate()

    def randbytes(self, n: int) -> bytes:
        """That many random bytes."""
        return self.getrandbits(8 * n).to_bytes(n, "little")

    def sample(self, population: "Sequence[T]", k: int, *, counts: "Iterable[int] | None" = None) -> "list[T]":
        """The items at k different places, in the order they were drawn. counts says how often each is there."""
        if not isinstance(population, (list, range, tuple, str)):
            from collections import abc

            if not isinstance(population, abc.Sequence):
                raise TypeError("Population must be a sequence.  For dicts or sets, use sorted(d).")
        size, below = len(population), self._randbelow
        if counts is not None:
            return self._sample_with_counts(population, k, _running_totals(counts))
        if not 0 <= k <= size:
            raise ValueError("Sample larger than population or is negative")
        # The sizes at which CPython changes method, as the two draw differently.
        if size > 21 + (4 ** ceil(log(3 * k, 4)) if k > 5 else 0):
            places: dict[int, None] = {}
            for count in range(k):
                while len(places) == count:
                    places[below(size)] = None
            return [population[place] for place in places]
        remaining, drawn = list(population), []
        for left in range(size, size - k, -1):
            place = below(left)
            drawn.append(remaining[place])
            remaining[place] = remaining[left - 1]
        return drawn

    def _sample_with_counts(self, population: "Sequence[T]", k: int, totals: list[int]) -> "list[T]":
        from bisect import bisect

        if len(totals) != len(population):
            raise ValueError("The number of counts does not match the population")
        total = totals.pop() if totals else 0
        if not isinstance(total, int):
            raise TypeError("Counts must be integers")
        if total < 0:
            raise ValueError("Counts must be non-negative")
        return [population[bisect(totals, place)] for place in self.sample(range(total), k)]

    def choices(
        self, population: "Sequence[T]", weights: "Any" = None, *, cum_weights: "Any" = None, k: int = 1
    ) -> "list[T]":
        """k items drawn with replacement: evenly, by their weights, or by the running totals of their weights."""
        size, random = len(population), self.random
        if weights is None and cum_weights is None:
            return [population[floor(random() * size)] for _ in range(k)]
        if cum_weights is None:
            if isinstance(weights, int):
                raise TypeError(f"The number of choices must be a keyword argument: k={weights}")
            cum_weights = _running_totals(weights)
        elif weights is not None:
            raise TypeError("Cannot specify both weights and cumulative weights")
        if len(cum_weights) != size:
            raise ValueError("The number of weights does not match the population")
        total = cum_weights[-1] + 0.0
        if total <= 0.0:
            raise ValueError("Total of weights must be greater than zero")
        if not isfinite(total):
            raise ValueError("Total of weights must be finite")
        from bisect import bisect

        return [population[bisect(cum_weights, random() * total, 0, size - 1)] for _ in range(k)]

    def uniform(self, a: float, b: float) -> float:
        """A float between a and b."""
        return a + (b - a) * self.random()

    def triangular(self, low: float = 0.0, high: float = 1.0, mode: float | None = None) -> float:
        """A float between low and high, most likely near the mode, which is midway unless it is given."""
        u = self.random()
        if mode is not None and high == low:
            return low
        peak = 0.5 if mode is None else (mode - low) / (high - low)
        if u > peak:
            return high + (low - high) * sqrt((1.0 - u) * (1.0 - peak))
        return low + (high - low) * sqrt(u * peak)

    def normalvariate(self, mu: float = 0.0, sigma: float = 1.0) -> float:
        """From the normal distribution, by Kinderman and Monahan's ratio of uniforms."""
        while True:
            u, v = self.random(), 1.0 - self.random()
            z = NV_MAGICCONST * (u - 0.5) / v
            if z * z / 4.0 <= -log(v):
                return mu + z * sigma

    def gauss(self, mu: float = 0.0, sigma: float = 1.0) -> float:
        """From the normal distribution, by Box and Muller's method, which makes two at a time."""
        z, self.gauss_next = self.gauss_next, None
        if z is None:
            angle, radius = self.random() * tau, sqrt(-2.0 * log(1.0 - self.random()))
            z, self.gauss_next = cos(angle) * radius, sin(angle) * radius
        return mu + z * sigma

    def lognormvariate(self, mu: float, sigma: float) -> float:
        """A number whose logarithm is from the normal distribution."""
        return exp(self.normalvariate(mu, sigma))

    def expovariate(self, lambd: float = 1.0) -> float:
        """From the exponential distribution with mean 1 / lambd."""
        return -log(1.0 - self.random()) / lambd

    def paretovariate(self, alpha: float) -> float:
        """From the Pareto distribution with shape alpha."""
        return float((1.0 - self.random()) ** (-1.0 / alpha))

    def weibullvariate(self, alpha: float, beta: float) -> float:
        """From the Weibull distribution with scale alpha and shape beta."""
        return float(alpha * (-log(1.0 - self.random())) ** (1.0 / beta))

    def vonmisesvariate(self, mu: float, kappa: float) -> float:
        """An angle from 0 to 2 pi, gathered around mu as tightly as kappa says, by Best and Fisher's method."""
        if kappa <= 1e-6:
            return tau * self.random()
        s = 0.5 / kappa
        r = s + sqrt(1.0 + s * s)
        while True:
            z = cos(pi * self.random())
            d, u = z / (r + z), self.random()
            if u < 1.0 - d * d or u <= (1.0 - d) * exp(d):
                angle = acos((1.0 / r + z) / (1.0 + 1.0 / r * z))
                return (mu + angle if self.random() > 0.5 else mu - angle) % tau

    def gammavariate(self, alpha: float, beta: float) -> float:
        """From the gamma distribution with shape alpha and scale beta."""
        if alpha <= 0.0 or beta <= 0.0:
            raise ValueError("gammavariate: alpha and beta must be > 0.0")
        if alpha == 1.0:
            return -log(1.0 - self.random()) * beta
        return (self._gamma_by_cheng(alpha) if alpha > 1.0 else self._gamma_by_ahrens_dieter(alpha)) * beta

    def _gamma_by_cheng(self, shape: float) -> float:
        spread = sqrt(2.0 * shape - 1.0)
        while True:
            u = self.random()
            if 1e-7 < u < 0.9999999:
                z = u * u * (1.0 - self.random())
                v = log(u / (1.0 - u)) / spread
                x = shape * exp(v)
                r = shape - LOG4 + (shape + spread) * v - x
                if r + SG_MAGICCONST - 4.5 * z >= 0.0 or r >= log(z):
                    return x

    def _gamma_by_ahrens_dieter(self, shape: float) -> float:
        b = (e + shape) / e
        while True:
            p = b * self.random()
            x: float = p ** (1.0 / shape) if p <= 1.0 else -log((b - p) / shape)
            if self.random() <= (exp(-x) if p <= 1.0 else x ** (shape - 1.0)):
                return x

    def betavariate(self, alpha: float, beta: float) -> float:
        """From the beta distribution, between 0 and 1."""
        share = self.gammavariate(alpha, 1.0)
        return share / (share + self.gammavariate(beta, 1.0)) if share else 0.0

    def binomialvariate(self, n: int = 1, p: float = 0.5) -> int:
        """How many of n trials succeed, each with probability p."""
        if n < 0:
            raise ValueError("n must be non-negative")
        if not 0.0 <= p <= 1.0:
            raise ValueError("p must be in the range 0.0 <= p <= 1.0")
        if p in (0.0, 1.0):
            return n if p else 0
        if n == 1:
            return int(self.random() < p)
        if p > 0.5:
            return n - self.binomialvariate(n, 1.0 - p)
        return self._binomial_by_gaps(n, p) if n * p < 10.0 else self._binomial_by_hormann(n, p)

    def _binomial_by_gaps(self, n: int, p: float) -> int:
        successes, trials, rate = 0, 0, log2(1.0 - p)
        while rate and (trials := trials + floor(log2(self.random() or RECIP_BPF) / rate) + 1) <= n:
            successes += 1
        return successes

    def _binomial_by_hormann(self, n: int, p: float) -> int:
        deviation, mode = sqrt(n * p * (1.0 - p)), floor((n + 1) * p)
        b = 1.15 + 2.53 * deviation
        a = -0.0873 + 0.0248 * b + 0.01 * p
        while True:
            u = self.random() - 0.5
            margin = 0.5 - abs(u)
            k = floor((2.0 * a / margin + b) * u + (n * p + 0.5)) if margin else -1
            if not 0 <= k <= n:
                continue
            v = self.random()
            if margin >= 0.07 and v <= 0.92 - 4.2 / b:
                return k
            v *= (2.83 + 5.1 / b) * deviation / (a / (margin * margin) + b)
            orderings = lgamma(mode + 1) + lgamma(n - mode + 1) - lgamma(k + 1) - lgamma(n - k + 1)
            if not v or log(v) <= orderings + (k - mode) * log(p / (1.0 - p)):
                return k


class SystemRandom(Random):
    """A generator that draws on the operating system's randomness, and so cannot be seeded or repeated."""

    def randbytes(self, n: int) -> bytes:
        """That many random bytes."""
        from os import urandom

        return urandom(n)

    def getrandbits(self, k: int) -> int:
        """An int of k random bits."""
        if k < 0:
            raise ValueError("number of bits must be non-negative")
        return int.from_bytes(self.randbytes((k + 7) // 8)) >> -k % 8

    def random(self) -> float:
        """A float from 0 up to but not including 1."""
        return self.getrandbits(BPF) * RECIP_BPF

    def seed(self, *ignored: "Any", **also_ignored: "Any") -> None:
        """Do nothing, as there is no state to set."""

    def getstate(self, *ignored: "Any", **also_ignored: "Any") -> "NoReturn":
        """Refuse, as there is no state."""
        raise NotImplementedError("System entropy source does not have state.")

    setstate = getstate


_SHARED_METHODS = """
    betavariate binomialvariate choice choices expovariate gammavariate gauss getrandbits getstate lognormvariate
    normalvariate paretovariate randbytes randint random randrange sample seed setstate shuffle triangular uniform
    vonmisesvariate weibullvariate"""
__all__ = ["Random", "SystemRandom"]
__all__.extend(_SHARED_METHODS.split())

# The module's functions are the methods of one shared generator.
_inst = Random()
globals().update({intern(name): getattr(_inst, name) for name in _SHARED_METHODS.split()})
