cases = dict(len=(len, [-1, "a", 2**70, True]), bool=(bool, [1]), hash=(hash, ["a", -1, 2**70]), repr=(repr, [1]), str=(str, [1]),
             iter=(iter, [1]), index=(range, [1.0]), int=(int, ["1"]), float=(float, [1]), complex=(complex, [1]), bytes=(bytes, ["a"]),
             format=(format, [1]), dir=(dir, [1]), reversed=(reversed, [1]), round=(round, ["r"]), contains=(lambda o: 1 in o, [[], 5]))
for name, (use, results) in cases.items():
    for result in results:
        try: print(name, use(type("A", (), {f"__{name}__": lambda *a: result})()))
        except Exception as e: print(name, type(e).__name__, e)
for name in ["iter", "hash", "contains", "reversed", "len", "bool"]:
    try: cases[name][0](type("A", (), {f"__{name}__": None, "__getitem__": lambda s, i: 1})())
    except TypeError as e: print(e)
