import re

for pattern in "(a", "a)", "*", "a**", "[a", "[z-a]", r"\q", r"\1", "(?P<1>a)", "(?<=a*)", "a(?i)", "a{2,1}", "a\n(?z)":
    try:
        re.compile(pattern)
    except re.error as error:
        print(error)
for slip in lambda: re.sub("a", r"\2", "a"), lambda: re.match("a", b"a"), lambda: re.match("a", "a").group(1):
    try:
        slip()
    except Exception as error:
        print(type(error).__name__, error)
