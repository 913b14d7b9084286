for number in 0.5, 1.5, 2.5, 0.125, 0.375, 1e-7, 5e-324, 0.045, 999.9995, 2.0**52 - 0.5, 1e19, 0.0:
    print(*[f"{number:.{places}f}" for places in (0, 2, 3, 19, 20)])
