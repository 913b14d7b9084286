import os
path = f"misuse_{os.getpid()}.tmp"
open(path, "wb").write(b"\xff")
for code in ["open('no such file')", "open('.')", "open(path, 'x')", "open(path, 'rw')", "open(path, 'z')", "open(path).write('a')", "open(path, 'a').read()",
             "open(path, 'a').write(b'a')", "open(path, 'ab').write('a')", "open(path).read()", "f = open(path); f.close(); f.read()", "open(path, encoding='nope')",
             "open(path, 'rb', encoding='ascii')", "open(1.5)", "open(path, 'a', encoding='ascii').write('é')", "open(99)"]:
    try: exec(code)
    except Exception as e: print(type(e).__name__, str(e).replace(path, "PATH"))
os.remove(path)
