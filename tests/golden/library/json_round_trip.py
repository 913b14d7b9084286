import json

value = {"b": [1, 2.5, None, True, 2**70, (), {}], "a": 'é😀\n"\x7f', 3: float("inf"), None: -0.0}
print(json.dumps(value), json.loads(json.dumps(value)), sep="\n")
print(json.dumps({"b": [1, {"c": []}], "a": "é"}, indent=2, sort_keys=True, ensure_ascii=False))
print(json.dumps({(1,): 1, "s": {3}}, skipkeys=True, default=list, separators=(",", ":")))
print(json.loads(' {"a": 1.0, "a": 1e2} ', object_pairs_hook=list, parse_float=str), json.loads('["é"]'.encode("utf-16")))
print(json.JSONDecoder().raw_decode('"é" rest'), ascii(json.loads(r'"\ud800\/"')))
