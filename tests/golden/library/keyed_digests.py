import hashlib, hmac, io

for name in sorted(hashlib.algorithms_guaranteed):
    digest = hashlib.new(name, b"a")
    digest.copy().update(b"lost")
    digest.update(memoryview(b"bc"))
    is_shake = name.startswith("shake")
    print(digest.name, digest.digest_size, digest.block_size, digest.hexdigest(*[9] * is_shake)[:32])
    if not is_shake:
        print(hmac.new(b"k" * 200, b"m", name).hexdigest()[:32], hmac.digest(b"k", b"m", getattr(hashlib, name)).hex()[:32])
print(hashlib.blake2b(b"x", digest_size=9, key=b"k", salt=b"s", person=b"p", fanout=2, depth=3, last_node=True).hexdigest())
print(hashlib.pbkdf2_hmac("sha256", b"password", b"salt", 10, 40).hex())
print(hashlib.scrypt(b"password", salt=b"salt", n=16, r=2, p=2, dklen=20).hex())
print(hashlib.file_digest(io.BytesIO(b"abc"), "sha3_256").hexdigest())
for bad in (lambda: hashlib.new("nope"), lambda: hashlib.blake2s(key=bytes(33)), lambda: hashlib.scrypt(b"", salt=b"", n=2**30, r=8, p=1)):
    try:
        bad()
    except ValueError:
        print("refused")
