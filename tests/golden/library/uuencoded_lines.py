import binascii
import codecs

for data in b"", b"a", b"ab", b"\0\0\0\xff", bytes(range(45)):
    line = binascii.b2a_uu(data)
    print(line, binascii.b2a_uu(data, backtick=True), binascii.a2b_uu(line) == data == binascii.a2b_uu(line.rstrip() + b"\n" if data else line))
print(codecs.decode(codecs.encode(b"text" * 20, "uu"), "uu"))
for line in b"!\xff\x00", b"!!!!":
    try:
        binascii.a2b_uu(line)
    except binascii.Error as error:
        print(error)
