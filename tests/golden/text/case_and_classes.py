for text in "hello wORLD 2nd", "straße ǆ ﬁn", "ΟΔΟΣ Σ ΑΣ'Α", "İı":
    print(text.upper(), text.lower(), text.title(), text.capitalize(), text.swapcase(), text.casefold(), sep=" | ")
print(b"caf\xe9 au".title(), b"\xe9".isalpha())
names = "isalpha isalnum isdecimal isdigit isnumeric isspace islower isupper istitle isidentifier isprintable isascii"
for text in "", "a", "A1", "Ab Cd", "٣", "²", "½", "万", "ǅ", "\x1c", "_x", "\ud800":
    print(ascii(text), *[name for name in names.split() if getattr(text, name)()])
