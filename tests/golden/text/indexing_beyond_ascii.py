letters = ["a", "é", "€", "😀", "\udc80"] * 21
text = "".join(letters)
print(len(text), all(text[i] == letters[i] for i in range(-105, 105)), list(text) == letters)
cuts = [slice(a, b, c) for a in (None, 3, 16, 90) for b in (None, 17, 48, -1) for c in (None, 3, -1, -7)]
print(all(text[cut] == "".join(letters[cut]) for cut in cuts))
alias = text
text += "ü"
print(len(alias), len(text), text[-1], text[50] == letters[50], sorted("😀\uffff\ud800é") == list("é\ud800\uffff😀"))
print(len("\ud83d" + "\ude00"), ord(text[4]), chr(0xDC80) == text[4])
