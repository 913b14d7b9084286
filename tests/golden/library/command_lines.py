import argparse, getopt, os, platform, pprint, random

os.environ["COLUMNS"] = "60"
parser = argparse.ArgumentParser(prog="tool", description="Do a thing.")
parser.add_argument("files", nargs="+")
parser.add_argument("-n", "--count", type=int, default=1, help="how often (%(default)s)")
parser.add_argument("--fast", action=argparse.BooleanOptionalAction)
print(parser.parse_args(["a", "b", "-n3", "--no-fast"]))
parser.print_help()
print(getopt.getopt(["-a1", "x"], "a:"), platform.python_version_tuple()[:2])
pprint.pprint({"squares": [n * n for n in range(8)], "more": (1.5, {2}, b"x", 2**70)}, width=50)

dice = random.Random(1)
dice.getrandbits = lambda bits: 0
print(dice.randrange(1000), dice.choice("abc"))
