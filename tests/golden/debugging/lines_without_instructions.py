from _events import show


def branches(x):
    """No event."""
    global unused
    if x:
        pass
    if x > 1:
        ...
    else:
        pass
    if False:
        x = 0
    if x == 1:
        if x:
            x += 1
    elif x:
        return


def loops(n):
    while True:
        n -= 1
        if n == 2:
            continue
        if n == 0:
            break
    for n in range(3):
        pass
    for n, _ in enumerate("abc"):
        if n == 1:
            continue
    else:
        pass
    while n:
        n -= 1
    for n in 1, 2: x = n
    return [x for x in "ab"]


def shared_return(x):
    if x:
        x = 2
    else:
        x = 3
    return 0


def matching(x):
    match x:
        case 1:
            pass
        case [y] if y:
            return y
        case _:
            pass


for x in 0, 1, 2:
    show(branches, x)
show(loops, 4)
show(shared_return, 0)
show(shared_return, 1)
for x in 1, [0], [5]:
    show(matching, x)
show(lambda: 1)
for function in branches, loops, matching:
    code = function.__code__
    print(sorted({line - code.co_firstlineno for _, _, line in code.co_lines() if line}))
