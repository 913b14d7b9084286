data = bytearray(b"abcdef")
data[0] = 65
data[1:3] = b"xyz"
data[::2] = range(48, 52)
del data[::3]
data.extend(data)
data.insert(-1, 33)
data *= 2
print(data, data.pop(), data.pop(0), data == bytes(data), data[::-2])
data[2:] = data[:1]
data.resize(5)
print(data, bytes(3), bytes([1, 2]), bytearray.fromhex("61 62"), b"\1\2\3".hex(":", -2), b"a" + data[:1])
