# Stored golden files hold the order of sets of strings, so under `--check` these hashes never change.
print(hash("a"), hash("some longer text, of over sixteen bytes"), hash(b"bytes"), set("abcdef"))
