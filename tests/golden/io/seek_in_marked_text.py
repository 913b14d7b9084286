# tell, seek and truncate in files with a byte order mark.
import _scratch
for enc in ('utf-8-sig', 'utf-16'):
    with open('t.csv', 'w', encoding=enc) as f: f.write('header\nrow1\nrow2\nrow3\n')
    with open('t.csv', encoding=enc) as f:
        f.readline(); pos = f.tell(); f.readline(); f.seek(pos)
        print(enc, 'tell', pos, 'after seek:', f.readlines())
    with open('t.csv', 'r+', encoding=enc) as f:     # keep the header, replace the rest
        f.readline(); f.seek(f.tell()); f.truncate(); f.write('new\n')
    print(enc, 'rewritten:', repr(open('t.csv', encoding=enc).read()))
    with open('t.csv', encoding=enc) as f:
        f.readline(); f.seek(0, 2); print(enc, 'at the end:', repr(f.read()))
_scratch.leave()
