import re

print(re.findall(r"\d*", "1é22"), re.findall(r"|a", "aa"), re.split(r"\b", "a b"), re.split(r"(-)|x*", "a-xb"))
print(re.sub(r"x*", "-", "abxd"), re.subn(r"(?m)^", "> ", "a\nb\n"), re.sub("$", "#", "a\n"))
print(re.sub(r"(a)|b", r"[\1\n]", "ab", count=1), re.sub(r"\d", lambda found: str(int(found[0]) * 2), "1é7"))
