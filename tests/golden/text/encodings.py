for name in "utf-8", "UTF_8_sig", "utf-16", "utf-16-be", "utf-32-le", "unicode_escape":
    encoded = "aé€😀\n".encode(name)
    print(name, encoded.hex(" "), encoded.decode(name) == "aé€😀\n")
print("é€".encode("cp1252"), b"\xe9\x80".decode("latin-1") == "é\x80", b"\xfe\xff\0a".decode("utf-16"))
for errors in "ignore", "replace", "backslashreplace", "xmlcharrefreplace", "namereplace":
    print("aé€".encode("ascii", errors))
for errors in "ignore", "replace", "backslashreplace", "surrogateescape":
    print(ascii(b"a\xff\xe2\x82b\xf0\x9f".decode(errors=errors)))
print("\udcff".encode(errors="surrogateescape"), ascii(b"\xed\xa0\x80".decode("utf-8", "surrogatepass")))
