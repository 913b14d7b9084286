# A divisor is checked, and then so much else that the compiler must forget some of it.
def total(checks, operator):
    lines = ["def run(text, dividend, values):", "    size = len(text)", "    rest = 100 % size"]
    lines += [f"    if values[{index}] < 0: return" for index in range(checks)]
    lines += [f"    return rest + dividend {operator} size"]
    names = {}
    exec("\n".join(lines), names)
    return sum(names["run"]("abc", dividend, [1] * checks) for dividend in range(5, 13))


for operator in "%", "//":
    print({total(checks, operator) for checks in range(20, 170)})
