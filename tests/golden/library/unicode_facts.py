import unicodedata

for character in "a٣é\u0301한ﬁ\n\ud800":
    facts = unicodedata.name(character, None), unicodedata.category(character), unicodedata.combining(character)
    print(ascii(character), *facts, unicodedata.decimal(character, -1))
for form in "NFC", "NFD", "NFKC", "NFKD":
    print(ascii(unicodedata.normalize(form, "e\u0301ﬁ\ud800é한")), unicodedata.is_normalized(form, "é"))
for function, *args in [("lookup", "snowman"), ("lookup", "no such"), ("name", "\0"), ("normalize", "NF", "a")]:
    try:
        print(getattr(unicodedata, function)(*args))
    except (KeyError, ValueError) as error:
        print(repr(error))
print([(unicodedata.east_asian_width(letter), unicodedata.bidirectional(letter)) for letter in "aα日ＡｱאÄ1"])
for value_of in unicodedata.digit, unicodedata.numeric:
    print([value_of(character, None) for character in "7٣²½Ⅻ万\u0f33a"])
    values = [(code, value) for code in range(0x30000) if (value := value_of(chr(code), None)) is not None]
    print(len(values), hash(tuple(values)))
