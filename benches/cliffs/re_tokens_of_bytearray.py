# Many matches in one bytearray.
import re

data, token, at, count = bytearray(b"word 123 " * 100000), re.compile(rb"\w+|\s+"), 0, 0
while count < 100000 and (m := token.match(data, at)):
    at, count = m.end(), count + 1
print(count)
