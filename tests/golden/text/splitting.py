for text in " a  b\tc \n", "\u2003é\x1cb\xa0", b" a\x1cb\x0bc ", "":
    print(text.split(), text.split(None, 1), text.rsplit(None, 1), text.split(None, 0), [text.strip(), text.rstrip()])
print("a,b,,c".split(","), "a,b,,c".rsplit(",", 1), "aaa".split("aa"), "aaa".rsplit("aa"), "".split(","))
print("a\r\nb\rc\x0bd\u2028e\n".splitlines(), b"a\r\nb\x0bc\r".splitlines(True))
print("a=b=c".partition("="), "a=b=c".rpartition("="), "a".rpartition("="), bytearray(b"a=b").partition(b"="))
print("éxaéx".strip("xé"), "--a".removeprefix("-"), "é".join("abc"), b",".join([b"a", bytearray(b"b")]))
