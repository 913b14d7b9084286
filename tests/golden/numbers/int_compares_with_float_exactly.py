for n in 2**53, 2**53 + 1, -(2**64) - 1, 10**400:
    for x in 2.0**53, -(2.0**64), float("inf"), float("nan"):
        print(int(n < x), int(n == x), int(x <= n), int(n != x), end="  ")
    print()
