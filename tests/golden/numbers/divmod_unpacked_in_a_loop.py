def digits(n, base):
    found = []
    while n not in (0, -1):
        n, digit = divmod(n, base)
        found.append(digit)
    return n, found


for n, base in (10**45 + 7, 10**9), (-(2**130), 2**40), (1234, 10), (7.5, 2), (True, 2), (2**70, 2**64), (5, 0):
    try:
        print(digits(n, base))
    except ZeroDivisionError as error:
        print(error)
