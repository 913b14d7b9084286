"""Call every built-in, and every method of every built-in type, with arguments meant to hurt.

Any exception is a fine answer. Usage: hostile_arguments.py CALLS_OF_EACH [SEED [NAME...]]; with
VERBOSE set, each call is named before it is made.
"""

import builtins
import io
import os
import random
import sys

MODULES = "_collections _functools array bisect cmath fractions hashlib heapq itertools json math operator re".split()
# These end the run, wait for input, or reach outside it.
AVOIDED = {"exit", "quit", "input", "open", "help", "print", "breakpoint", "__import__"}
victims = []


def meddle(*_args):
    """Empty the containers that the running call was given."""
    for victim in victims:
        if isinstance(victim, io.IOBase):
            victim.close()
        elif isinstance(victim, (list, dict, set, bytearray, deque)):
            victim.clear()
        elif isinstance(victim, array):
            del victim[:]
    return 1


def fail(*_args):
    raise KeyError


def spy(name, behaviour, base=object):
    hooks = "index int float len hash eq lt gt bool iter repr str call getitem add radd mul length_hint format del"
    return type(name, (base,), {f"__{hook}__": behaviour for hook in hooks.split() if (hook, behaviour) != ("del", fail)})


def meddling_items():
    for item in (1, 2, 3):
        yield item
        meddle()


def looped():
    items = [1]
    items.append(items)
    return items


def caught():
    try:
        fail()
    except KeyError as error:
        return error


deque, array = __import__("collections").deque, __import__("array").array
Meddler, Failer = spy("Meddler", meddle), spy("Failer", fail)
Liar = type("Liar", (), {"__len__": lambda _: 2**62, "__iter__": lambda _: iter("ab")})
Int, Str, List, Dict = (spy(base.__name__, meddle, base) for base in (int, str, list, dict))
POOL = """
None; True; ...; NotImplemented; 0; 1; -1; 2; 3; 255; 0x110000; -2**31; 2**62; -2**62; 2**63 - 1; -2**63; 2**64; -2**200
0.0; -1.5; 1e308; 5e-324; float('inf'); float('nan'); 1j; complex('nan+infj'); ''; 'a'; 'é日\\U0001f40d b'; '\\ud800'; '\\0'
'%s %*d'; '{0[0]!r:{1}}'; '9' * 30; '.9999999999f'; 'utf-16'; 'big'; '__class__'; '(a*)*\\\\1'; 'i'; b''; b'a\\xff'; b'%c'
bytearray(b'abc'); []; [3, 1, 2]; looped(); [Meddler(), Meddler(), Meddler()]; ['a', 'b']; [(1, 2), (Meddler(), 3)]; ()
(1, 'a'); (Meddler(), Meddler()); (int,); {}; {'a': 1}; {Meddler(): 1, 2: Meddler()}; {1, 2}; {Meddler(), 5}; frozenset('a')
range(3); range(2**63, 2**63 + 2); range(0); slice(None, None, -1); slice(Meddler(), None); slice(2**63, -2**63, -2**63)
slice(0, 9, 2); Meddler(); Failer(); Liar(); Int(2); Str('a'); List([1]); Dict(a=1); meddling_items(); iter([1, 2]); meddle
int; type; object; type('Fresh', (), {}); object(); len; [].append; (lambda: 0); (lambda: 0).__code__; caught()
caught().__traceback__; {1: 2}.items(); {1: 2}.keys(); type(sys)('m'); property(); list[int]; int | str; super(int, 1)
io.StringIO('a\\nb'); io.BytesIO(b'a\\nb'); io.TextIOWrapper(io.BytesIO(b'a')); deque([1, Meddler(), 2]); array('i', [1, 2])
classmethod(len); enumerate('a'); reversed([1]); iter({1: 2}); iter({1}); iter('é'); iter(range(2)); int.__add__; Meddler().__eq__
UnicodeDecodeError('a', b'', 5, -1, ''); OSError(1, 2, 3); SyntaxError('a', (1, 2, 3, 4)); __import__('re').match('(a)', 'a')
__import__('re').compile('(a)|b'); __import__('fractions').Fraction(1, 3); __import__('collections').OrderedDict(a=1)
"""
POOL = [(text, compile(text, "pool", "eval")) for line in POOL.strip().splitlines() for text in line.split("; ")]


def targets():
    """Each thing to call: its name, how to make its owner, and the attribute."""
    for module in [builtins, *map(__import__, MODULES)]:
        for name in dir(module):
            if name not in AVOIDED and callable(getattr(module, name)):
                yield f"{module.__name__}.{name}", lambda module=module: module, name
    for text, code in POOL:
        for name in dir(eval(code)):
            yield f"({text}).{name}", lambda code=code: eval(code), name


def attack(label, make_owner, name, choose):
    chosen = [choose.choice(POOL) for _ in range(choose.choice([0, 1, 1, 1, 2, 2, 2, 3, 3, 4]))]
    if os.environ.get("VERBOSE"):
        print(label, [text for text, _ in chosen], file=sys.stderr)
    owner, arguments = make_owner(), [eval(code) for _, code in chosen]
    if arguments and choose.random() < 0.1:
        arguments[-1] = owner
    victims[:] = [owner, *arguments]
    try:
        member = getattr(owner, name)
        if callable(member):
            result = member(*arguments)
        else:
            result = owner
            setattr(owner, name, arguments[0]) if arguments else delattr(owner, name)
        if hasattr(result, "__next__"):
            next(result), next(result), next(result)
        repr(result), str(result), repr(owner)
    except Exception as error:
        try:
            str(error)
        except Exception:
            pass


def main(rounds, seed="0", *wanted):
    calls = 0
    for label, make_owner, name in list(targets()):
        # Changing an object that the pool shares would only break this script.
        is_shared = make_owner() is make_owner() and name in ("__setattr__", "__delattr__", "__init__")
        is_setting = not callable(getattr(make_owner(), name, None))
        if is_shared or (is_setting and make_owner() is meddle) or (wanted and not any(w in label for w in wanted)):
            continue
        choose = random.Random(seed + label)
        for _ in range(int(rounds)):
            attack(label, make_owner, name, choose)
            calls += 1
    print("survived", calls)


main(*sys.argv[1:])
