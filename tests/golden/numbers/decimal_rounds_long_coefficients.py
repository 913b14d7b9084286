# Every rounding, at and beside ties, with the cut on both sides of the sizes of a word and of two.
import decimal
import zlib
from decimal import Context, Decimal

ROUNDINGS = sorted(name for name in dir(decimal) if name.startswith("ROUND_"))


def outcome(precision, rounding, operation, *operands):
    context = Context(precision, rounding)
    result = getattr(context, operation)(*map(Decimal, operands))
    return f"{result} {context.flags[decimal.Inexact]} {context.flags[decimal.Rounded]}"


def tails(length):
    for first in "0459":
        yield from (first + middle * (length - 2) + last for middle, last in ["00", "01", "99"])


for rounding in ROUNDINGS:
    lines = []
    for precision in (1, 18, 19, 20, 38, 39, 700):
        for head in ("9" * precision, "2" * precision, "-" + "5" * precision):
            for length in (2, 18, 19, 20, 38, 39, 800):
                for tail in tails(length):
                    lines.append(outcome(precision, rounding, "plus", head + tail))
                    lines.append(outcome(precision, rounding, "divide", int(head + tail) * 7**length, 7**length))
                    lines.append(outcome(precision, rounding, "divide", int(head + tail) * 3 + 1, 3))
            lines.append(outcome(precision, rounding, "quantize", head + "E-900", 1))
            lines.append(outcome(precision, rounding, "normalize", head + "0" * 33))
    print(rounding, len(lines), zlib.crc32("\n".join(lines).encode()), lines[7], lines[19], sep=" | ")
