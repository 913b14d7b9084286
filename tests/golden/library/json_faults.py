import json

for document in "", "[1,]", '{"é" 1}', "{1: 2}", "[1 2]", '"a', '"\n"', r'"\x"', r'"\u12"', "[1]\n x", "01", "-", "\ufeff1":
    try:
        json.loads(document)
    except json.decoder.JSONDecodeError as error:
        print(error)
loop = []
loop.append(loop)
for slip in (
    lambda: json.dumps(loop),
    lambda: json.dumps({1}),
    lambda: json.dumps({(): 1}),
    lambda: json.dumps(float("nan"), allow_nan=False),
):
    try:
        slip()
    except (TypeError, ValueError) as error:
        print(error)
try:
    json.loads("[" * 10_000_000)
except RecursionError:
    print("too deep")
