for text in "it's", "\"it's\"", "\\\t\n\r\0\x7f", "é\xa0\xad\u2028\ud800😀\U000e0001":
    print(repr(text), ascii(text))
print(b"it's\xff", bytearray(b"it's"), bytearray(b"\"'"))
