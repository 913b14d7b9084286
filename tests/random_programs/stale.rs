//! Programs whose profiles go stale.
//!
//! Small functions, one for each operator or form of call, are warmed on one kind of value or callee. Then they are
//! given another, and another: alone, so that their own code meets it, and from loops, into which they are inlined.

use crate::generator::Rule;

pub const PROGRAM: &str = r#"
import math
from collections import defaultdict, deque, namedtuple
from array import array

class Money:
    def __init__(self, n=1): self.n = n
    def __repr__(self): return f"{type(self).__name__}({getattr(self, 'n', 0)!r})"
    def __add__(self, o): return Money(self.n + o.n) if isinstance(o, Money) else NotImplemented
    def __radd__(self, o): return Money(o + self.n)
    def __rsub__(self, o): return o - self.n if o != 3 else NotImplemented
    def __mul__(self, k): return Money(self.n * 2)
    def __imul__(self, k): return self if k == 2 else NotImplemented
    def __neg__(self): return Money(-self.n)
    def __lt__(self, o): return self.n < o.n if isinstance(o, Money) else NotImplemented
    def __eq__(self, o): return self.n == o.n if isinstance(o, Money) else NotImplemented
    def __hash__(self): return 5
    def __len__(self): return self.n
    def __contains__(self, item): return item
    def __getitem__(self, k): return (self.n, k, 2)[k]
    def __setitem__(self, k, v): self.last = v
    def __call__(self, a=1, b=2): return a, b, self.n
    def __enter__(self): return self.n
    def __exit__(self, kind, value, trace): return kind is TypeError
    def get(self, a=0, b=1): return self.n, a, b
    @property
    def real(self): return self.n + 1
    @real.setter
    def real(self, value): self.other = value
    @classmethod
    def make(cls, a, b=0): return cls(a)
    @staticmethod
    def index(a): return a
class Debt(Money):
    def __init__(self, n=2, *, b=0):
        self.first = b
        super().__init__(n)
    def __radd__(self, o): return "debt"
    def __gt__(self, o): return "more"
    def __bool__(self): return self.n
    def get(self, b=5, a=6): return super().get(a, b)
class Slotted:
    __slots__ = ("n", "real")
    def __init__(self, a=0, b=0): self.n = a
    def __repr__(self): return "Slotted"
    def __iter__(self): return Countdown(2)
    def __hash__(self): return 6
class Countdown:
    def __init__(self, n): self.n = n
    def __iter__(self): return self
    def __next__(self):
        self.n -= 1
        if self.n < 0: raise StopIteration
        return self.n
class Refused(ValueError):
    def __init__(self, a=0, b=1):
        super().__init__(a)
        self.b = b
class Doubled:
    def __get__(self, instance, owner): return owner.__name__ if instance is None else instance.held * 2
    def __set__(self, instance, value): instance.held = value
class Proxy:
    __match_args__ = ("held", "n")
    real = Doubled()
    def __init__(self, held): self.held = held
    def __repr__(self): return "Proxy"
    def __iter__(self): return self.held
    def __lt__(self, other): return True
class Fallback(Proxy):
    def __getattr__(self, name): return getattr(self.held, name)
class Watch:
    def __init__(self, wanted): self.wanted = wanted
    def __enter__(self): return self
    def __exit__(self, kind, value, trace):
        if self.wanted == 2: self.trace = trace and trace.tb_lineno
        return self.wanted == 1 and kind is not None
class Word(str): pass
class Row(list):
    def __getitem__(self, k): return "row"
Pair = namedtuple("Pair", "a b")
def ordered(a, b): return a, b
def swapped(b, a): return a, b
def looping(a, b):
    for _ in "ab": a, b = b, a
    return a, b
def circling(b, a):
    for _ in "ab": a, b = b, a
    return a, b
def spare(a, b=7, c=9): return a, b, c
def named(a=4, *, b=3): return a, b
def gather(*rest, **named): return rest, named
def pieces(a, b=0): yield a; yield b
def refuse(a, b=0):
    if a == b: raise Refused(a, b=b) if a == 1 else Refused(a, b)
    if not a: raise KeyError
    return a
def tidily(a, b):
    try: return refuse(a, b)
    finally: a = b
def trail(error):
    lines, trace = [], error.__traceback__
    while trace:
        lines.append((trace.tb_lineno, sorted(set(trace.tb_frame.f_locals) - {"k"})[:3]))
        trace = trace.tb_next
    return type(error).__name__, lines[1:], error.__context__ and trail(error.__context__)
def closure(k): return lambda a, b=k: (a, b, k)
def wrap(f): return lambda *rest, **named: f(*rest, **named)
def opened(value):
    vars(value)["get"] = ordered
    return value
def shown(value):
    kind = type(value).__name__
    return list(value) if kind == "generator" else kind if " at 0x" in repr(value) else value

def first(x, y):
    <form>
def second(x, y):
    <form>
def third(x, y):
    <form>
def through(f, x, y):
    <call>
def repeat(operate, turns, *arguments):
    for turn in range(turns):
        try: result = operate(*arguments)
        except Exception as error: result = trail(error)
    print(repr(shown(result))[:300], end="; ")
def several(turns, x, y):
    for turn in range(turns):
        result = turn, first(x, y)
    return shown(result[1])
def spelled(turns, text):
    for turn in range(turns):
        result = second(text[turn & 1], turn)
    return result, third(turn * 0.5, (turn, text))
<phase>
<phase>
<phase>
<phase>
<phase>
repeat(spelled, 2, 6, "a7")
print()
"#;

#[rustfmt::skip]
pub const RULES: &[Rule] = &[
    ("phase", 2, &[
        "x, y = 2**63 + 1, <number>\nrepeat(second, 12, x, y)\nrepeat(spelled, 2, 6, 'a7')",
        "x, y = <value>, <value>\nfor f in <callee>, looping, circling: repeat(through, <runs>, f, x, y)",
        "x, y = <value>, <value>\nrepeat(circling, 3, x, y)\nfor f in looping, circling: repeat(through, 6, f, x, y)",
        "x, y, f = <value>, <value>, <callee>\n<uses>",
        "x, y, f = <number>, <number>, <callee>\n<uses>",
        "x, y, f = <value>, <number>, <callee>\n<uses>",
        "<change>\nx, y, f = <value>, <number>, <callee>\n<uses>",
    ]),
    ("uses", 1, &[
        "repeat(first, <runs>, x, y); repeat(second, <runs>, x, y); repeat(third, <runs>, y, x)\n\
         repeat(through, <runs>, f, x, y); repeat(several, 2, <runs>, x, y)",
    ]),
    ("runs", 4, &["1", "3", "6", "12"]),
    ("change", 12, &[
        "Money.get = swapped", "Money.__add__ = ordered", "spare.__defaults__ = (0, 1)", "Money.real = 5",
        "ordered.__code__ = swapped.__code__", "named.__kwdefaults__['b'] = 8", "abs = len", "Debt.get = spare",
        "odd = Debt(); odd.get = ordered; repeat(first, 3, odd, 1)", "odd = object.__new__(Debt); odd.n = 7; repeat(second, 3, odd, 1)",
        "odd = Proxy(1); odd.__class__ = Money; repeat(third, 3, odd, odd)", "odd = Money(); del odd.n; repeat(first, 3, odd, 1)",
    ]),
    ("number", 16, &[
        "0", "1", "2", "3", "-1", "-7", "2**31", "2**62 - 1", "-2**62", "2**63 + 5", "2**64 - 1", "2**100", "True",
        "0.5", "1e300", "math.nan",
    ]),
    ("value", 31, &[
        "<number>", "<number>", "'a'", "'é'", "'7'", "'text'", "''", "None", "(1, 2)", "[3, 4]", "[]", "{1: 2, 'a': 3}",
        "{1, 2}", "b'ab'", "bytearray(b'xy')", "1 + 2j", "Money()", "Money(0)", "Debt()", "Slotted()",
        "opened(Money(2))", "Word('w')", "Row([1, 2])", "Pair(1, 2)", "deque([5, 6])", "array('d', [1, 2])",
        "Proxy(3)", "Fallback(Money())", "Fallback((1, 'a'))", "(1, 2.5)", "defaultdict(int, a=1)",
    ]),
    ("callee", 20, &[
        "ordered", "swapped", "spare", "named", "gather", "pieces", "closure(1)", "closure('k')", "wrap(swapped)",
        "Money()", "Money(3).get", "Debt().get", "Money.make", "Debt", "Slotted", "Pair", "min", "divmod",
        "refuse", "tidily",
    ]),
    ("call", 10, &[
        "return f(x)", "return f(x, y)", "return f(a=x, b=y)", "return f(b=x, a=y)", "return f(x, b=y)", "return f()",
        "return f(*(x, y))", "return f(*x)", "return f(x, **{'b': y})", "return [f(x, k) for k in (y, 1)][0] == f(x, y)",
    ]),
    ("operator", 8, &["+", "+", "-", "/", "//", "&", "|", "^"]),
    ("order", 6, &["< ", "<= ", "==", "!=", ">", ">="]),
    ("operand", 7, &["x", "x", "x", "y", "y", "2", "'a'"]),
    ("form", 69, &[
        "return x <operator> <operand>", "return <operand> <operator> y", "return x + x", "return x * 2, 3 * x",
        "return (x <operator> y) <operator> <operand>", "return x % 7, x >> 1", "return x << 3, x ** 2",
        "z = x + x; z += y; return z", "z = x + x; z *= 2; return z", "return (x - y) * (x - y) % 1000003",
        "return -x", "return ~(x + 0), +y", "return not x, x and y, x or y", "return x <order> <operand>",
        "return 1 if x <order> y else 2", "return x in y", "return 1 if y not in x else 0", "return x in (1, 'a', None)",
        "return x[y]", "return x[0], x[-1]", "return x[:1], x[y:]", "x[0] = 1; return x[0]", "return x.real",
        "x.real = 4; return x.real", "return x.n", "x.n = 1; return x.n", "return x.get(y)", "return x.index(y)",
        "a, b = x; return b, a", "return [k for k in x if k != y][:3]", "return list(enumerate(x))[:3]",
        "return [(a, b) for a, b in zip(x, reversed(x))]", "return len(x)", "return abs(x), min(x, y), max(x, y, 2)",
        "return sum(k for k in x), any(k == y for k in x)", "return isinstance(x, (int, Money)), type(y) is float",
        "return int(x), float(y)", "return divmod(x, y), math.sqrt(y)", "with x as z: return z + y",
        "try: return x[y]\n    except (IndexError, KeyError): return 'caught'",
        "try: return <risk>\n    except Refused as error: return error.b, error.args, <operand> + y",
        "try: return <risk>\n    except LookupError: return x <operator> y",
        "try: return <risk>\n    except Exception as error: return trail(error) if y == 2 else x[0]",
        "try: return <risk>\n    except KeyError: return <risk>", "try: z = <risk>\n    finally: y = -y\n    return z, y",
        "with Watch(y) as watch: return <risk>\n    return getattr(watch, 'trace', 0)",
        "try:\n        with Watch(0): return <risk>\n    except (Refused, IndexError): return 'late'",
        "for k in range(3):\n        try: y = <risk>\n        except Exception: continue\n    return y",
        "return (x, y) <order> (y, <operand>)", "return (x, 1) <order> (x, y), (1, 2) <order> x", "return x in [y, 2], y in (x, Money)",
        "a, *b = x; return a, b", "*a, b, c = x, y, 3; return a, c", "return hasattr(x, 'n'), getattr(y, 'real', None)",
        "return getattr(x, 'g' + 'et')(y), f'{type(y).__name__}!', x.__class__.__name__",
        "return next((k for k in x if k != y), 'none'), max((k for k in range(3) if k == y), default=x)",
        "g = (k for k in (x, y, 0, 1)); return any(g), next(g), list(g)", "return next(k for k in (x, y) if k)",
        "return [k + y for k in Slotted()], next(Countdown(y))",
        "match x:\n        case Proxy(a, n=b) | [a, b]: return a, b\n        case Proxy(a): return a\n        case int(a): return -a",
        "match x, y:\n        case Money(n=1), _: return 1\n        case [a, *b], c: return b, c\n        case {'a': a}, 2: return a",
        "try: return int(x), int(y)\n    except ValueError as error: return error.args if y == 2 else y",
        "d = {1: x, y: 2, 'b': 3}; del d[1]; return [k for k in d], [(k, v) for k, v in zip(d.items(), d.values())]",
        "d = {1: 1, 2: 2, 3: 3}\n    for k in d.keys():\n        if k == x: d[y] = 0\n        if k == y: del d[k]\n    return d",
        "return [v for v in x.values()], len(x), sum(1 for k, v in x.items() if v)", "return {x: 1, 0.5: 2, None: 3, 1j: 4}.get(y), (x, y) in {(1, True)}",
        "d = dict(a=1, b=2) if x else dict(b=y); d['b'] += 1; return d['b'], d.get('a'), 'a' in d", "return x['a'], vars(y)['n']",
        "return {Money: 1, Proxy: 2, int: 3}.get(type(x)), y in {Watch, 1}",
    ]),
    ("risk", 7, &[
        "refuse(x, y)", "refuse(x, x)", "tidily(x, y)", "tidily(y, y)", "x[y]", "[refuse(k) for k in (x, y, 0)]", "{1: x}[y]",
    ]),
];
