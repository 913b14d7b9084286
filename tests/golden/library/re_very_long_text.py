# Matches that lie far apart, in a text of over a megabyte.
import re

PATTERNS = [
    r"needle", r"ne+dle|hay", r"(\d+)-(\d+)", r"(?m)^\w+$", r"n.*?e", r"(?s)n.*e", r"é+|ü", r"\d*x", r"le\Z", r"\Anee",
    r"(?i)NEEDLE \d", r"absent", r"(a)|(n)", r"\b\d\d\b",
]  # fmt: skip
for island in "needle 12-345\nhay\nneeedle", "needle é 12-3\nüber\nneedle":
    text = (island + " " * 1_048_570) + (island + " " * 30_000) * 2 + island
    for source in PATTERNS:
        if r"\b" in source and not text.isascii():
            continue
        pattern = re.compile(source + "|#{900}")
        print(source, [match.regs for match in pattern.finditer(text)])
        print(pattern.match(text, 1), pattern.match(text) and pattern.match(text).span(), pattern.fullmatch(text) is None)
print(re.search("(?:#{900})?", " " * 100_000).span(), re.search("#{900}|(?m:$)", "é" * 100_000 + "\n.").span())
