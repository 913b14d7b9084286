"""Draw the Mandelbrot set in the terminal."""

SHADES = " .:-=+*#%"


def shade(c):
    z = 0
    for step in range(1000):
        z = z * z + c
        if abs(z) > 2:
            return SHADES[min(step // 3, len(SHADES) - 1)]
    return "@"


for row in range(-15, 16):
    print("".join(shade(complex(column / 28, row / 13)) for column in range(-59, 20)).rstrip())
