# Words and lines end in the same places wherever they lie in the text, and control characters end neither.
for gap in " \t\n\r\x0b\x0c\x1c\x1e\x1f\0\x01!":
    texts = ["a" * before + gap + "b" * after for before in range(19) for after in range(11)]
    for parts in (str.split, str.splitlines, lambda text: text.encode().split(), lambda text: text.encode().splitlines()):
        print(sum((index + 1) * len(part) ** 2 for text in texts for index, part in enumerate(parts(text))), end=" ")
    print(ascii(gap))

# Fields that repeat may be shared, and appending to one leaves the others alone.
first, second = "same same".split()
first += "!"
print(first, second, "same word".split())
print(len({field for n in range(9000) for field in f"{n}x,{n % 7}yy".split(",")}))
