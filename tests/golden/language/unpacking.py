for code in ["a, b = 1", "a, b = [1]", "a, b = 1, 2, 3", "a, b = iter('abc')", "a, b = 'abc'", "a, b = {1: 1, 2: 2, 3: 3}", "a, *b, c = [1]", "[*1]", "{**1}", "{*[[]]}", "{[]: 1}",
             "a, (b, *c), d = 1, 'xyz', 2; print(a, b, c, d)", "x = [0, 0]; i = 0; i, x[i] = 1, 2; print(x)", "a = b, c = [1, 2]; print(a, b, c)"]:
    try: exec(code)
    except Exception as e: print(type(e).__name__, e)
