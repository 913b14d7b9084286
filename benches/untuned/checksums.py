"""Pack a byte stream by run lengths, and guard it with CRC-32, Adler-32 and Base64 written by hand."""

ALPHABET = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/"


def crc_table():
    table = []
    for byte in range(256):
        for _ in range(8):
            byte = byte >> 1 ^ 0xEDB88320 if byte & 1 else byte >> 1
        table.append(byte)
    return table


def crc32(data, table=crc_table()):
    crc = 0xFFFFFFFF
    for byte in data:
        crc = table[(crc ^ byte) & 255] ^ crc >> 8
    return crc ^ 0xFFFFFFFF


def adler32(data):
    low, high = 1, 0
    for byte in data:
        low = (low + byte) % 65521
        high = (high + low) % 65521
    return high << 16 | low


def pack(data):
    packed, start = bytearray(), 0
    while start < len(data):
        end = start + 1
        while end < len(data) and end - start < 255 and data[end] == data[start]:
            end += 1
        packed += bytes((end - start, data[start]))
        start = end
    return bytes(packed)


def base64(data):
    letters = []
    for at in range(0, len(data) - 2, 3):
        group = int.from_bytes(data[at : at + 3], "big")
        letters.extend(ALPHABET[group >> shift & 63] for shift in (18, 12, 6, 0))
    return "".join(letters)


stream = bytes(n * n // 9001 % 7 * 31 if n % 1000 < 600 else n // 40 % 256 for n in range(1_200_000))
packed = pack(stream)
print(len(packed), hex(crc32(stream)), hex(adler32(stream)), base64(packed)[-40:])
