import hashlib

for name in "md5", "sha1", "sha224", "sha256", "sha384", "sha512":
    begun = hashlib.new(name, b"ab")
    finished = begun.copy()
    finished.update(bytearray(b"c"))
    print(finished.name, finished.digest_size, finished.block_size, finished.hexdigest()[:32], begun.digest()[:4])
try:
    hashlib.md5("text")
except TypeError as error:
    print(error)
