import base64, binascii, hmac, struct, zlib


def attempt(function, *args, **options):
    try:
        print(function(*args, **options))
    except Exception as error:
        print(type(error).__name__, error)


for order in "@=<>!":
    layout = struct.Struct(order + "b 2x H i q ? c 3s 4p e f d L")
    record = layout.pack(-1, 515, -70000, 2**40, [1], b"x", b"abcd", b"hello", 0.333, 1.5, 1e100, 7)
    print(layout, layout.size, record.hex(), layout.unpack(record))
print([struct.pack(">e", x).hex() for x in (0.0, -0.0, 1.0, 65504, 6e-8, 2e-8, 6.1e-5, 2047.5, float("inf"))])
for args in [("B", 256), ("h", "1"), ("2i", 1), ("z",), ("3",), ("e", 65520.0), ("<f", 1e40), ("c", b"ab"), ("s", "a")]:
    attempt(struct.pack, *args)
buffer = bytearray(6)
struct.pack_into(">H", buffer, -2, 258)
print(buffer, struct.unpack_from(">H", buffer, 4), list(struct.iter_unpack("3B", buffer)))
attempt(struct.unpack, "i", b"abc")
attempt(struct.unpack_from, "i", buffer, 4)
attempt(struct.pack_into, "i", buffer, -2, 1)

for text in ["aGk=", "aG k=\n", "aGk", "a", "aGk=aGk=", "=aGk=", "aG=k", "é"]:
    attempt(base64.b64decode, text)
    attempt(base64.b64decode, text, validate=True)
print(base64.urlsafe_b64encode(bytes(range(250, 256))), base64.b32encode(b"hi"), base64.b85encode(b"hello"))
print(binascii.hexlify(b"abc", ":"), binascii.unhexlify("6A6b"), binascii.crc_hqx(b"abc", 0), binascii.crc32(b"abc", -5))
attempt(binascii.unhexlify, "abc")
attempt(binascii.unhexlify, "zz")
print(hmac.compare_digest("a", "a"), hmac.compare_digest(b"a", b"ab"))

data = b"".join(b"%d," % (n * n) for n in range(40000))
print(zlib.crc32(data), zlib.adler32(data), zlib.decompress(bytes.fromhex("789ccbc80400013b00d2")))
for written, read in [(15, 15), (-15, -15), (31, 31), (31, 47), (15, 47)]:
    packer = zlib.compressobj(wbits=written)
    packed = packer.compress(data[:1000]) + packer.flush(zlib.Z_SYNC_FLUSH) + packer.compress(data[1000:]) + packer.flush()
    unpacker = zlib.decompressobj(read)
    first = unpacker.decompress(packed + b"tail", 10)
    rest = unpacker.decompress(unpacker.unconsumed_tail)
    print(first, first + rest == data == zlib.decompress(packed, read), unpacker.eof, unpacker.unused_data)
packer = zlib.compressobj(zdict=b"hello")
print(zlib.decompressobj(zdict=b"hello").decompress(packer.compress(b"hello hello") + packer.flush()))
attempt(zlib.decompress, zlib.compress(data)[:-9])
attempt(zlib.decompress, b"not deflated")
print(struct.pack(">F", 1 + 2j), struct.unpack("bD", struct.pack("bD", 1, 0.1 - 3j)), struct.calcsize("bF"))
