import codecs, encodings, io


def show(*actions):
    for action in actions:
        try: print(ascii(action()))
        except Exception as error: print(type(error).__name__, ascii(str(error)), getattr(error, "__notes__", ""))


for name in "koi8-r cp437 ISO-8859-5 mac-greek utf-7".split():
    data = "Жé+ λ~😀a".encode(name, "backslashreplace")
    print(codecs.lookup(name).name, data, ascii(data.decode(name)))
show(lambda: "é".encode("koi8-r"), lambda: b"\x98".decode("cp1251"), lambda: "a".encode("nope"), lambda: "a".encode("rot13"))
show(lambda: codecs.encode("abc", "rot13"), lambda: codecs.decode(b"\xff\xfea\0", "utf-16"), lambda: b"+2D3".decode("utf-7"))
show(lambda: codecs.escape_decode(br"a\n\x41\101"), lambda: codecs.escape_encode(b"'\"\n\xff"), lambda: codecs.escape_decode(br"\x4"))

codecs.register_error("span", lambda error: (f"<{error.start}-{error.end}>", error.end))
codecs.register_error("far", lambda error: ("", 99))
show(lambda: "aéèb".encode("ascii", "span"), lambda: b"a\xffb\xe2\x82".decode("utf-8", "span"), lambda: "é".encode("ascii", "far"))
show(lambda: io.TextIOWrapper(io.BytesIO(b"a\xffb"), "ascii", "span").read(), lambda: b"\xff".decode("utf-8", "none"))
data = bytearray(b"a\xffb")
codecs.register_error("meddle", lambda error: (data.append(99) or "?", error.end))
try: data.decode("ascii", "meddle")
except BufferError: pass
for name in "strict ignore replace backslashreplace xmlcharrefreplace namereplace surrogateescape surrogatepass".split():
    handler = codecs.lookup_error(name)
    show(lambda: handler(UnicodeEncodeError("utf-8", "a\udce9", 1, 2, "why")))
    show(lambda: handler(UnicodeDecodeError("utf-8", b"\xed\xb3\xa9", 0, 1, "why")))

for name in "utf-8 utf-8-sig utf-16 utf-32-be utf-7 unicode-escape raw-unicode-escape".split():
    decoder = codecs.getincrementaldecoder(name)()
    print(name, ascii([decoder.decode(bytes([byte])) for byte in "aé😀.".encode(name)] + [decoder.decode(b"", True)]))

search = lambda name: codecs.CodecInfo(lambda text, errors="": (text.upper().encode(), 0), None) if name == "all_caps" else None
codecs.register(search)
show(lambda: "abc".encode("All Caps"), lambda: codecs.unregister(search), lambda: "abc".encode("All Caps"))
exec("# coding: koi8-r\nprint(ascii('Ж'))".encode("koi8-r"))
