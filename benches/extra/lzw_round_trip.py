"""Compress a generated text with LZW, and expand it again."""


def compress(text):
    codes, current, output = {chr(code): code for code in range(256)}, "", []
    for letter in text:
        if current + letter in codes:
            current += letter
        else:
            output.append(codes[current])
            codes[current + letter] = len(codes)
            current = letter
    return output + [codes[current]]


def expand(output):
    phrases = [chr(code) for code in range(256)]
    pieces = [phrases[output[0]]]
    for code in output[1:]:
        phrase = phrases[code] if code < len(phrases) else pieces[-1] + pieces[-1][0]
        phrases.append(pieces[-1] + phrase[0])
        pieces.append(phrase)
    return "".join(pieces)


text = " ".join(f"{n * n % 977} bottles of {'beer' if n % 3 else 'milk'}" for n in range(200_000))
packed = compress(text)
print(len(text), len(packed), expand(packed) == text)
