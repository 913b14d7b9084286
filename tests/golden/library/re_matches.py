import re

found = re.search(r"(?P<word>\w+) (\d+)?(x)?", "— naïve 42!")
print(found, found.groups(), found.groupdict(), found.span(2), found["word"], found.lastindex, found.expand(r"\2\g<word>"))
pattern = re.compile(r"^a.c$", re.I | re.S)
print(pattern, re.I | re.S, pattern.match("A\nC\n"), pattern.fullmatch("abc\n"), pattern.match("xabc", 1))
print(re.fullmatch("a|ab", "ab"), re.compile("b$").search("abc", 0, 2), re.match(rb"\w+", b"caf\xe9"))
print(re.findall(r"(?<=\$)\d+(?!\.)", "$10 $2.5"), re.findall(r"(\w)\1", "aabcdd"), re.findall(r"(?=(\d\d))", "123"))
print(re.match(r"(<)?a(?(1)>)$", "<a>"), re.match(r"a++a", "aaa"), re.match(r"(a|)*", "aa").groups())
print(re.findall(r"\b\w+\b", "é\u0301 ² x_1"), re.findall(r"(?a)\w+", "né"), re.findall("(?i)k", "K\u212a"))
print(ascii(re.findall(r"[\ud800-\udbff].", "a\ud800\udc00b")), re.escape("a.b c-é"))
