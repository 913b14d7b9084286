def grow():
    text, letters = "", []
    for step in range(500):
        letter = "aé€😀"[step * step % 7 % 4]
        text += letter
        letters.append(letter)
        if (text[step // 2], text[-1], text.find("?", step), len(text)) != (letters[step // 2], letter, -1, step + 1):
            return step
    return text == "".join(letters)


print(grow())
