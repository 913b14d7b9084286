# Which characters are alike when case is ignored, and which are digits, letters and spaces, over all of Unicode's cases.
import hashlib
import re

cased = "".join(c for c in map(chr, range(0x1F000)) if c.lower() != c or c.upper() != c)
for form in "(?i)%s", "(?i)[%s-]":
    alike = ["".join(re.findall(form % c, cased)) for c in cased[:: 1 if "[" in form else 7]]
    print(hashlib.md5(" ".join(alike).encode()).hexdigest(), ascii({each for each in alike if "k" in each}))
print(ascii(re.findall("(?i)[h-t]", "İıſKé")), ascii(re.findall(r"(?i)(.)\1", "éÉ ſs kK")))
sample = "".join(map(chr, range(0, 0x20000, 3)))
print([len(re.findall(category, sample)) for category in (r"\d", r"\w", r"\s", r"\b", r"(?a)\W")])
