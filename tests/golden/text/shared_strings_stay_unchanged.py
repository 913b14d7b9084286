# Short strings and fields of records may be one object, which appending must not alter.
import json
import re

for make in (lambda: "abc"[:2], lambda: re.match(r"\w+", "north pole")[0], lambda: json.loads('"south"')):
    text = make()
    text += "!"
    print(text, make())

rows = [{"id": n, "name": f"žluť{n % 7}"} for n in range(5000)]
document = json.dumps(rows, ensure_ascii=False)
print(len(document), document[-30:], json.loads(document) == rows)
