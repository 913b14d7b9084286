def ratio(a, b):
    return a // b


def outer(a, b):
    return ratio(a, b) + 1


try:
    for n in range(30_000, -1, -1):
        outer(5, n)
except ZeroDivisionError as error:
    entry = error.__traceback__
    while entry:
        print(entry.tb_frame.f_code.co_name, entry.tb_lineno, entry.tb_frame.f_locals.get("b"))
        entry = entry.tb_next
