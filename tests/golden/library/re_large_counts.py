import re

print(re.match(r"\w{300}", "é" * 301).end(), re.match(r"(a{1000}){100}", "a" * 100_001).span(1))
print(re.fullmatch(r"\w{1,64}@\w{1,255}", "é@b"), re.match("x{4294967294}", "x"), re.match("(){3}(?:)*a", "a").groups())
