"""Every operation on seeded operands, under contexts so narrow that each condition is met."""
import decimal
import random
import sys
import zlib
from decimal import Context, Decimal

UNARY = """abs exp ln log10 logb logical_invert minus next_minus next_plus normalize number_class plus sqrt to_eng_string
to_integral_exact to_integral_value to_sci_string is_normal is_subnormal""".split()
BINARY = """add compare compare_signal compare_total compare_total_mag copy_sign divide divide_int divmod logical_and
logical_or logical_xor max max_mag min min_mag multiply next_toward power quantize remainder remainder_near rotate
same_quantum scaleb shift subtract""".split()
ROUNDINGS = sorted(name for name in dir(decimal) if name.startswith("ROUND_"))
SPECIAL = "0 -0 0E5 0E-7 1 -1 1.00 10 2 0.5 3 -2 101 1100 4 0.25 Inf -Inf NaN -NaN123 sNaN7 9999999 1E+99 1E-99".split()
rng = random.Random(1)


def operand():
    if rng.random() < 0.4:
        return Decimal(rng.choice(SPECIAL))
    digits = "".join(rng.choices(rng.choice(["0123456789", "09", "05"]), k=rng.choice([1, 2, 3, 8, 20, 45])))
    return Decimal(f"{rng.choice('+-+')}{digits}E{rng.choice([0, rng.randint(-9, 3), rng.randint(-60, 30)])}")


def trial(name, count):
    limit = rng.choice([9, 99, 999999])
    context = Context(rng.choice([1, 3, 9, 28, 50]), rng.choice(ROUNDINGS), -limit, limit, 1, 0, [], [])
    context.clamp = int(limit > context.prec and rng.random() < 0.2)
    if name == "power":  # CPython does not always round it correctly in the other modes.
        context.rounding = decimal.ROUND_HALF_EVEN
    operands = [operand() for _ in range(count)]
    result = getattr(context, name)(*operands)
    return f"{name} {operands} {result!r} {context!r:.75} {sorted(flag.__name__ for flag in context.flags if context.flags[flag])}"


def formatted():
    spec = "".join(rng.choice(part) for part in (["", "*^", "0", "="], ["", "14"], ["", ","], ["", ".0", ".3"], "eEfgG%"))
    value = operand()
    return f"{value!r} {spec} {value:{spec}} {value.as_tuple()} {value.is_nan() or (hash(value), float(value))}"


rounds = int(sys.argv[1]) if sys.argv[1:] else 40
cases = [(name, 1) for name in UNARY] + [(name, 2) for name in BINARY] + [("fma", 3), ("power", 3), ("format", 0)]
for name, count in cases:
    lines = [trial(name, count) if count else formatted() for _ in range(rounds)]
    print("\n".join(lines) if sys.argv[1:] else f"{name} {zlib.crc32(str(lines).encode())}")
