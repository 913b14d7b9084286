# Buffering, positions and closing.
import _scratch
import io, os, sys
def t(name, f):
    try: r = f()
    except BaseException as e: r = f'{type(e).__name__}: {e}'
    print(name, '->', ascii(r)[:170])
def a():
    open('t','w').write('hello\n')
    with open('t','a+') as f:
        f.seek(0); f.write('xy'); p = f.tell(); f.seek(0); return p, f.read()
t('a+ tell', a)
def a():
    open('t','w').write('l1\nl2\nl3\n')
    with open('t','r+') as f: f.readline(); f.write('XX\n')
    return open('t').read()
t('r+ readline then write', a)
def a():
    open('t','w').write('l1\nl2\nl3\n')
    with open('t','r+') as f: f.readline(); f.truncate()
    return open('t').read()
t('r+ readline then truncate', a)
def a():
    open('t','w').write('0123456789')
    f = open('t','rb',buffering=0); f.read(2); return os.read(f.fileno(), 3)
t('unbuffered then os.read', a)
def a():
    open('t','w').write('0123456789')
    f = open('t','rb',buffering=0); f.read(2)
    g = open('t','r+b',buffering=0); g.write(b'abcdefghij'); return f.read(2)
t('unbuffered sees change', a)
def a():
    f = open('t','wb',buffering=16); f.write(b'x'*100); return os.stat('t').st_size
t('buffering=16', a)
def a():
    f = io.TextIOWrapper(open('t','wb',buffering=0), write_through=True); f.write('abc'); return os.stat('t').st_size
t('write_through', a)
def a():
    b = open('t','rb'); b.seek(-5, 1)
t('seek before start', a)
def a():
    with open('t','w') as f: f.write('abcdef')
    with open('t','rb') as f: f.read(2); return f.seek(-5, 1), f.read()
t('seek before start 2', a)
def a():
    f = open('t','w',encoding='utf-16'); f.close(); return os.stat('t').st_size
t('empty utf16', a)
def a():
    open('t','wb').write(b'\xfe\xff'+'hi\n'.encode('utf-16-be'))
    with open('t','a',encoding='utf-16') as f: f.write('x')
    return open('t','rb').read()
t('append BE', a)
def a():
    open('t','wb').write(b'ok1\nok2\n\xff\n'); got = []
    try:
        for l in open('t'): got.append(l)
    except UnicodeDecodeError as e: return got, e.start
t('bad byte', a)
def a():
    class W(io.TextIOBase):
        def write(s, x): s.buf = getattr(s,'buf','')+x
        def close(s): open('w','w').write(s.buf); super().close()
    w = W(); w.write('data'); del w
    return os.path.exists('w')
t('IOBase subclass is closed when dropped', a)
def a():
    class F(io.TextIOWrapper):
        def flush(s): log.append('flush'); super().flush()
    log = []; f = F(open('t','wb')); f.write('x'); f.close(); return log
t('close calls flush', a)
def a():
    from pathlib import Path
    os.makedirs('d/real'); os.symlink('real','d/link')
    return [(str(r), sorted(d), f) for r, d, f in Path('d').walk()]
t('Path.walk symlink', a)
_scratch.leave()
