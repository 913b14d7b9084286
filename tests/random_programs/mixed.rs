//! Programs that use a little of everything.
//!
//! Their values stay small enough to print: a function calls only those before it, and a product of two variables is
//! reduced before it is stored. Within that, they aim at what fast paths assume: values cross the edges of the word
//! or change type in the middle of a loop, and globals, functions and classes are replaced while code that has
//! cached them runs.

use crate::generator::{Language, Rule};

pub const LANGUAGE: Language = Language {
    rules: &[EXPRESSIONS, STATEMENTS],
    prelude: PRELUDE,
    variables: "a, b, c, x, y, u, s, xs, d, o",
    start: "<small>, <edge>, 1, 1.5, 0.1, 0, 'ab', [3, <edge>, 0, <small>], {}, K()",
    results: "digest, a, b, x, y, u, s, xs, d, G, o.n",
};

#[rustfmt::skip]
pub const EXPRESSIONS: &[Rule] = &[
    ("small", 12, &["0", "1", "1", "2", "3", "5", "7", "10", "-1", "-6", "256", "257"]),
    ("edge", 14, &[
        "2147483647", "4294967296", "3037000500", "9007199254740993", "4611686018427387900", "-4611686018427387904",
        "9223372036854775807", "-9223372036854775808", "0xFFFFFFFFFFFFFFFF", "0x9E3779B97F4A7C15", "1000000007",
        "6364136223846793005", "(2**127 - 1)", "(-10**40)",
    ]),
    ("reduce", 9, &[
        "& 0xFFFFFFFFFFFFFFFF", "& 0xFFFFFFFFFFFFFFFF", "& 0xFFFFFFFF", "& MASK", "% 1000000007", "% (2**61 - 1)",
        "% 18446744073709551557", "% -97", "% 2**130 - 2**62",
    ]),
    ("variable", 8, &["a", "a", "b", "b", "c", "G", "o.n", "xs[i % 4]"]),
    ("arithmetic", 8, &["+", "+", "-", "*", "*", "&", "|", "^"]),
    ("order", 6, &["<", "<=", "==", "!=", ">", ">="]),
    ("int", 7, &[
        "<variable>", "<variable>", "<variable>", "i", "<small>", "<edge>", "o.k",
        "(<int> <arithmetic> <int>)", "(<int> <arithmetic> <int>)", "(<int> <arithmetic> <int>)", "(<int> <reduce>)",
        "(<int> // (<int> | 1))", "(<int> % (<int> | 1))", "(<int> // <small>)", "(<int> >> (<int> & 127))",
        "(<int> << (<int> & 63))", "(<int> << 13)", "(<int> >> 7)", "(-<int>)", "(~<int>)", "abs(<int>)",
        "min(<int>, <int>)", "max(<int>, <int>)", "(<int> if <test> else <int>)", "(<int> or <int>)", "(<test> + 0)",
        "pow(<int>, i, 1000003)", "(<int>) ** 2", "(<int>).bit_length()", "divmod(<int>, 10)[i & 1]", "len(<list>)",
        "sum(<iterable>)", "d.get(<int> & 7, 0)", "int(<float> % 1e19)", "round(<float> % 1e6)", "hash(<int>)",
        "ord(s[i % len(s)])", "o.m(<int>)", "o.p", "helper(<int>, <int>)", "xs[<int> % 5 - 2]",
    ]),
    ("float", 9, &[
        "x", "x", "y", "0.5", "-0.0", "1.1", "1e37", "3e-39", "1e300",
        "(<float> + <number>)", "(<number> - <float>)", "(<float> * <number>)", "(<number> / (<int> | 1))",
        "(<number> / <float>)", "(<float> // 0.7)", "(<float> % 3.5)", "(-<float>)", "abs(<float>)", "float(<int>)",
        "math.sqrt(abs(<number>))", "min(<float>, <float>)", "round(<float>, 3)",
    ]),
    ("number", 1, &["u", "<int>", "<int>", "<float>", "<test>"]),
    ("test", 4, &[
        "(i % 3 == 0)", "(i > 20)", "(a < b)", "(i & 1 != 0)", "(<int> <order> <int>)", "(<number> <order> <number>)",
        "(<int> < <int> <= <int>)", "(not <number>)", "(<test> and <test>)", "(<test> or <test>)",
        "(<int> in <iterable>)", "(<int> & 7 not in d)", "(<text> <order> <text>)", "(<list> <order> <list>)",
        "isinstance(u, int)", "(u is None)", "any(v > <int> for v in <iterable>)",
    ]),
    ("range", 2, &[
        "range(3)", "range(i % 5)", "range(<int> % 7, -2, -2)", "range(4611686018427387902, 4611686018427387906)",
        "range(9223372036854775805, 9223372036854775809, 2)", "range(a, a + 3)", "range(9)[<small>::3]",
    ]),
    ("list", 1, &[
        "xs[:4]", "[<int>, <int>]", "xs[<small>:5:2]", "sorted(<iterable>)",
        "[v <arithmetic> <int> for v in <iterable>]",
        "[v for v in <iterable> if <test>]", "(<list> + <list>)",
    ]),
    ("iterable", 1, &[
        "<range>", "<range>", "<list>", "(<int>, <int>)", "walk(<int>)", "reversed(<list>)", "map(abs, <list>)",
        "list(d.values())", "(v * w for v, w in zip(<range>, <list>))", "(v + w for v, w in enumerate(<list>))",
    ]),
    ("text", 2, &["s", "'é'", "str(<number>)", "f'{<int>:x}'", "f'{<float>:.3g}'", "'%5d' % <int>", "s[::-2]"]),
];

#[rustfmt::skip]
pub const STATEMENTS: &[Rule] = &[
    ("change", 27, &[
        "a = <edge>", "b = <edge>", "c = True", "G = <edge>", "u = <float>", "u = None", "c = 2.5", "MASK = 2**70 - 1",
        "K.k = <small>", "K.m = lambda self, v: v - 1", "o.m = int", "o = L()", "o.__class__ = L", "del c",
        "helper = lambda p, q: p ^ q", "K.p = 4", "abs = lambda v: v", "min = max", "xs[1] = Int(3)", "b = Int(b)",
        "range = lambda *v: [1, 2]", "o.__dict__ = {'z': 0, 'n': 9}", "xs = (1, 2, 3, 4)", "o.k = 11",
        "K.n = property(lambda self: 6, lambda self, v: None)", "globals()['G'] = -7", "d = {1: 2**64}",
    ]),
    ("statement", 20, &[
        "<variable> = <int> <reduce>", "<variable> = <int> <reduce>", "<variable> = (<int> * <int> + <int>) <reduce>",
        "<variable> += <variable>", "<variable> -= <edge>", "<variable> *= 3", "<variable> ^= <int> <reduce>",
        "a ^= a << 13 & MASK; a ^= a >> 7", "a, b = b, a + b", "b, c = divmod(a, <int> % 1000 + 1)", "x = <float>",
        "y += <number>", "u = u + <number> % 1000", "d[<int> & 7] = <int> <reduce>", "s = (s + <text>)[-9:]",
        "xs.append(<int> <reduce>); xs.pop(<small> % 4)", "note(<number>)", "note(<list>)",
        "if i == <moment>: <change>", "if i == <moment>: <change>",
        "if <test>:<block>", "if <test>:<block>\nelif <test>:<block>\nelse:<block>", "for c in <iterable>:<block>",
        "for _ in <range>:<block>\n    if <test>: <leave><block>\nelse:<block>",
        "w = 3\nwhile (w := w - 1) > 0 and <test>:\n    if <test>: <leave>\n    note(<int>)",
        "try:<block>\nexcept Exception as e: note(repr(e))", "try:<block>\nfinally: note(<variable>)",
        "match <int> % 4, u:\n    case 0, int(): note(<int>)\n    case (1 | 2), _: note(<number>)",
    ]),
    ("leave", 2, &["break", "continue"]),
    ("moment", 5, &["1", "7", "19", "33", "1100"]),
    ("turns", 10, &["3", "10", "25", "25", "40", "40", "40", "40", "70", "<many>"]),
    ("many", 3, &["100", "200", "1300"]),
];

/// What every program starts with.
const PRELUDE: &str = "
import math
G, MASK, digest, i = <small>, 2**64 - 1, 0, 0
def note(value):
    global digest
    digest = (digest * 31 + int.from_bytes(repr(value).encode())) % (2**61 - 1)
class Int(int):
    def __add__(self, other): return 5
class K:
    k = 2
    def __init__(self): self.n = <small>
    def m(self, v): return v + self.k
    @property
    def p(self): return self.n & 255
class L(K):
    def m(self, v): return super().m(v) * 2
def helper(p, q=1): return (p <arithmetic> q) <reduce> if p <order> q else G
def walk(n):
    for step in range(3):
        n = (n * <edge> + step) <reduce>
        if n & 3: yield n
    yield from (G, 1)
";
