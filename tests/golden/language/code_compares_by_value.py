source = "def f(a, b=2):\n    'Doc.'\n    return a + 1.0\n"
one, same = compile(source, "one.py", "exec"), compile(source, "two.py", "exec")
print(one == same, one is same, hash(one) == hash(same), len({one, same}), one != source)
for old, new in [("1.0", "1  "), ("+", "-"), ("Doc", "Dog"), ("b=", "c="), ("def", "\ndef")]:
    print(one == compile(source.replace(old, new), "one.py", "exec"))
print(one.replace() == one, one.replace(co_name="other") == one)
first, second, third = (lambda x: x), (lambda y: y), (lambda x: -x)
print(first.__code__.co_code == second.__code__.co_code, first.__code__.co_code == third.__code__.co_code)
