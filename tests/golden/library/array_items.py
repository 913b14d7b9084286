import copy
from array import array

for code in "bBhHiIlLqQ":
    bits = 8 * array(code).itemsize
    low, high = (0, 2**bits - 1) if code.isupper() else (-(2 ** (bits - 1)), 2 ** (bits - 1) - 1)
    numbers = array(code, [low, high])
    print(numbers, bytes(numbers).hex())
    for number in low - 1, high + 1:
        try:
            numbers.append(number)
        except OverflowError as error:
            print(error)
floats = array("f", [0.1, 2])
floats.insert(1, 5)
floats.reverse()
print(floats.pop(0), floats * 2, floats == array("d", floats), copy.copy(floats), array("w", "né"), array("h", bytes(4)))
