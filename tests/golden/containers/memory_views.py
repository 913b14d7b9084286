import array
import binascii
import io
import re
import struct


def attempt(action):
    try:
        print(action())
    except Exception as error:
        print(type(error).__name__, error)


data = bytearray(b"abcdefgh")
view = memoryview(data)
view[::2] = b"1234"
view[1:5] = view[0:4]
print(data, view[::-3].tolist(), view[::-3].strides, bytes(view[1::2]), view.obj is data, view == data)
for change in (lambda: data.append(1), data.clear, data.pop, lambda: data.__iadd__(view), lambda: data.__imul__(2)):
    attempt(change)
data[:4] = view[4:]
part = view[2:4]
view.release()
attempt(lambda: view[0])
attempt(lambda: binascii.hexlify(view))
attempt(data.clear)
del part
data += b"!"
print(data)

numbers = array.array("h", range(6))
with memoryview(numbers) as view:
    attempt(lambda: numbers.append(1))
    grid = view.cast("B").cast("h", (2, 3))
    grid[1, 2] = -7
    print(view.format, view.nbytes, grid.shape, grid.strides, grid.tolist(), grid[::-1].tolist(), grid.tobytes("F").hex())
    for bad in (lambda: grid[0], lambda: grid[2, 0], lambda: view.cast("i"), lambda: view.__setitem__(0, 1 << 20)):
        attempt(bad)
    attempt(lambda: view.__setitem__(slice(0, 2), b"abcd"))
    print(view == array.array("d", [0, 1, 2, 3, 4, -7]), view.index(-7), view.count(1), list(reversed(view)))
    del grid
numbers.append(1)

fixed = memoryview(b"12 apples")
print(hash(fixed) == hash(b"12 apples"), int(fixed[:2]), str(fixed[3:], "ascii"), b"-".join([fixed[:2], fixed[3:]]))
print(re.search(rb"p+", fixed).span(), binascii.hexlify(fixed[:2]), struct.unpack("<H", fixed[:2]), fixed.cast("c")[0])
for bad in (lambda: fixed.__setitem__(0, 1), lambda: binascii.hexlify(fixed[::2]), lambda: memoryview("text")):
    attempt(bad)

stream = io.BytesIO(b"hello world")
with stream.getbuffer() as view:
    view[:5] = b"HELLO"
    attempt(lambda: stream.write(b"x"))
    print(stream.readinto(view[6:]), stream.getvalue())
stream.write(b"!")
struct.pack_into(">H", memoryview(data)[1:], 1, 0x4142)
print(stream.getvalue(), data)


class Lender:
    def __buffer__(self, flags):
        print("lent")
        return memoryview(data)

    def __release_buffer__(self, view):
        print("returned")
        view.release()


with memoryview(Lender()) as view:
    print(view[:2].tobytes())
print(bytes(Lender()), binascii.crc32(Lender()))
data.clear()
