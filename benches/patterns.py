"""Times kinds of regular expression, in milliseconds of processor time. Run it with each Python to be compared."""

import random
import re
import time

dice = random.Random(1)
WORDS = ["".join(dice.choices("etaoinshrdlucmfwyp", k=dice.randint(2, 9))) for _ in range(3000)]
RARE = ["Holmes", "kim@example.org", "10.2.33.4", "2026-01-03", '"a \\" b"', "<b>x</b>", "1234", "walking", "end.\n"]
PROSE = " ".join(dice.choice(RARE if dice.random() < 0.05 else WORDS) for _ in range(150_000))
RUSSIAN = PROSE.translate(dict(zip(range(97, 123), range(0x430, 0x450), strict=False)))
CODE = "total = price * 1.25 + fee(count, 'net')  # sum\n" * 10_000
TOKENS = r"(?P<n>\d+(?:\.\d*)?)|(?P<w>[A-Za-z_]\w*)|(?P<s>'[^']*')|(?P<c>#.*)|(?P<o>[-+*/=(),])|(?P<b>\s+)"
SEARCHES = [
    ("literal", "Holmes", PROSE),
    ("any case", "(?i)holmes", PROSE),
    ("names", "Holmes|Watson|Adler|Moriarty", PROSE),
    ("many words", r"\b(?:" + "|".join(WORDS[:300]) + r")\b", PROSE),
    ("words", r"\w+", PROSE),
    ("whole words", r"\b\w{5}\b", PROSE),
    ("pairs", r"(\w+) (\w+)", PROSE),
    ("suffix", r"[a-z]+ing\b", PROSE),
    ("address", r"[\w.+-]+@[\w-]+\.[\w.]+", PROSE),
    ("numbers", r"(?:\d{1,3}\.){3}\d{1,3}", PROSE),
    ("date", r"(\d{4})-(\d\d)-(\d\d)", PROSE),
    ("string", r'"(?:[^"\\]|\\.)*"', PROSE),
    ("tag", r"<(\w+)>.*?</\1>", PROSE),
    ("lines", r"(?m)^.*Holmes.*$", PROSE),
    ("look", r"(?<=\s)[a-e]\w*(?=\s)", PROSE),
    ("doubled", r"(\w)\1", PROSE),
    ("tokens", TOKENS, CODE),
    ("wide words", r"\w+", RUSSIAN),
    ("wide, any case", "(?i)ОЛМ", RUSSIAN),
]


def report(name: str, work: object) -> None:
    times = []
    for _ in range(5):
        start = time.process_time()
        work()
        times.append(time.process_time() - start)
    print(f"{name:15}{min(times) * 1000:8.2f}")


for name, source, text in SEARCHES:
    report(name, lambda source=source, text=text: re.findall(source, text))
report("finditer", lambda: [found.lastgroup for found in re.finditer(TOKENS, CODE)])
report("sub", lambda: re.sub(r"(\w+) (\w+)", r"\2 \1", PROSE))
report("split", lambda: re.split(r"\s+", PROSE))
report("short matches", lambda: [re.match(r"[a-m]\w*$", word) for word in WORDS * 30])
report("compile", lambda: [re.purge() or re.search(rf"(\w+) {word}-(\d+|[a-f]*)", "a b") for word in WORDS[:1000]])
