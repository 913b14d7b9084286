for text, part in ("banana", "an"), ("bänänä", "än"), (b"banana", b"an"), (bytearray(b"banana"), 97), ("ab", ""):
    print(text.find(part), text.rfind(part), text.count(part), part in text)
    print([text.find(part, start) for start in range(-7, 9)])
    print([text.rfind(part, None, end) for end in range(-7, 9)], text.count(part, 2, -1), text.count(part, 9))
print("abc".startswith(("x", "b"), 1), "abc".endswith("b", 0, 2), "abc".startswith("", 4), "añb".endswith("ñ", 0, -1))
