"""Common cases that skip the general route, on both sides of where they stop."""
import functools
import re


def attempt(action):
    try:
        print(action())
    except Exception as error:
        print(type(error).__name__, error)


class Wrapper:
    def everything(*rest, **options):
        return len(rest), options

    def some(self, first, second=2, *rest, **options):
        return first, second, rest, options

    def no_rest(self, first=1, **options):
        return first, options


for method in Wrapper().everything, Wrapper().some, Wrapper().no_rest:
    for count in range(4):
        attempt(lambda: method(*range(count)))


class OnlyNew:
    def __new__(cls, *arguments):
        return super().__new__(cls)


attempt(lambda: type(OnlyNew(1, 2)).__name__)
attempt(lambda: Wrapper(1))
attempt(lambda: getattr(type("Größe", (), {})(), "länge"))
attempt(lambda: getattr(type("Größe", (), {}), "länge"))

for typed in False, True:
    cached = functools.lru_cache(typed=typed)(lambda *values, **named: (values, named))
    print(cached(1, 2), cached(1.0, 2), cached(1, b=2), cached(1, b=2.0), cached(1, c=2), cached(1, "b", 2), cached.cache_info().hits)

texts = ["-" * at + "x" + "-" * after for at in range(18) for after in range(10)]
print(all(text.find("x") == len(text.partition("x")[0]) == text.index("x") for text in texts), sum(text.find("x") for text in texts))
print({text.replace("x", "").strip("-") for text in texts}, all(text.replace("y", "z") == text for text in texts))

for pattern, text in ("é|$", "aéb"), ("b?", "aéb"), (r"\b", "ab "):
    spans = [re.compile(pattern).match(text, start, end) for start in range(-1, 4) for end in (1, 3) if start <= end]
    print([found and found.span() for found in spans])

print([sign * (3**130) >> bits for sign in (1, -1) for bits in (127, 128, 191, 192, 207, 256, 999)])


def padded(first, second=[2], third="3"):
    return first, second, third


class Holder:
    fixed = staticmethod(padded)

    def fixed_too(self, first, second=0):
        return "method", first, second


class Other:
    fixed = Holder.fixed_too


# One call meets each kind of callee, often enough to be specialised for it.
for holder in Holder(), Other(), type("Native", (), {"fixed": abs})(), type("Text", (str,), {"fixed": str.zfill})("7"), Holder:
    print({str(holder.fixed(3)) for _ in range(70)})
for defaults in (4, 5, 6, 7), (8,), None:
    padded.__defaults__ = defaults
    attempt(lambda: {padded(1, 2) for _ in range(70)})
for receiver in ["a"] * 70 + [5]:
    try:
        str.upper(receiver)
    except TypeError as error:
        print(error)

thing = Holder()
for change in lambda: None, lambda: setattr(thing, "__class__", Other):
    change()
    print({thing.__class__.__name__ for _ in range(70)})
for thing in Holder().fixed_too, "".__len__, super(Holder, Holder()):
    attempt(lambda: (hasattr(thing, "absent"), thing.absent))
