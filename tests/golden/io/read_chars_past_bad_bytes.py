# read(1) over bytes that are not UTF-8.
import _scratch
open('t', 'wb').write(b'caf\xe9 \xc3\xa9t\xc3\xa9 \xe9\r\nx\n')
for errors in ('replace', 'ignore', 'surrogateescape'):
    f = open('t', errors=errors); print(errors, ascii(list(iter(lambda: f.read(1), ''))))
open('t', 'wb').write(b'a\x80bcd')
f = open('t', errors='ignore'); out = ''
while c := f.read(1): out += c
print(repr(out))
_scratch.leave()
