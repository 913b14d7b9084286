# A match does not copy a bytearray, and a text may hold any code points.
import re

data = bytearray(b"abcdefgh")
found = re.match(b"(ab)(.*)", data)
data[:] = b"xyz"
print(found.groups(), found.span(2), found.expand(rb"\2\1"))
data.clear()
print(found.group(), found.groups())
print(ascii(re.findall("[\ud800-\udfff]+|\uf000", "a\ud800\udc00\uf000")))
print(re.compile("(" * 200 + "a" + ")" * 200).match("a").lastindex, re.match("(a)" * 9000, "a" * 9000).lastindex)
print(re.match("(?:a|bc)*(?=d)", "a" * 1_500_000 + "d").end(), re.search("(?<=a{70000})b", "a" * 70000 + "b").start())
scanner = re.Scanner([(r"[a-z]\w*", lambda _, word: word.upper()), (r"\d+(?:\.\d+)?", "number"), (r"\s+", None)])
print(scanner.scan("sum 1.5 x2 é"), scanner.match.span(), re.Scanner([(b"a", 1)]).scan(b"aab"))
