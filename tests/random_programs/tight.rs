//! Programs whose loops call nothing that compiled code cannot do itself.
//!
//! They aim at what it remembers from one op or one turn to the next: lists, objects and variables are reached under
//! several names and replaced through one of them, ints sit at the edges of their bounds, and small functions with
//! effects fail halfway.

use crate::generator::{Language, Rule};
use crate::mixed;

pub const LANGUAGE: Language = Language {
    rules: &[RULES, mixed::EXPRESSIONS, mixed::STATEMENTS],
    prelude: PRELUDE,
    variables: "h, a, b, c, j, x, u, s, xs, ys, grid, o, q",
    start: "0, <small>, <big>, 1, 0, 1.5, None, 'a1Z7', ROWS[0], ROWS[<bit>], ROWS, NODES[0], NODES[<bit>]",
    results: "digest, h, a, b, j, x, G, H, xs, ys, ROWS, DATA, tick(0), [(v.n, v.f, v.row) for v in NODES]",
};

#[rustfmt::skip]
const RULES: &[Rule] = &[
    ("bit", 2, &["0", "1"]),
    ("big", 7, &[
        "1073741823", "1073741825", "2147483648", "3037000500", "2305843009213693952", "4611686018427387900",
        "-4611686018427387904",
    ]),
    ("reduce", 6, &["% 1000", "% 1000", "& 0xFFFFFFFF", "% 1000000007", "% 4611686018427387903", "% 7 - 3"]),
    ("index", 8, &["0", "1", "-1", "i & 3", "j & 3", "j % 4 - 1", "j - 1 & 3", "c % 4", "<int> & 3", "<int> % 5 - 2"]),
    ("object", 4, &["o", "o", "q", "q", "o.link", "NODES[<index>]"]),
    ("row", 5, &["xs", "xs", "ys", "grid[0]", "grid[j & 3]", "grid[<index>]", "<object>.row", "ROWS[1]"]),
    ("variable", 6, &["a", "b", "c", "G", "o.n", "xs[0]", "<object>.n", "<row>[<index>]", "<row>[<index>]"]),
    ("int", 11, &[
        "a", "b", "c", "i", "j", "j", "G", "H", "o.n", "<small>", "<small>", "<big>", "<variable>", "<variable>",
        "<variable>", "(<int> <arithmetic> <int>)", "(<int> <arithmetic> <int>)", "(<int> + <small>)", "(<int> - j)",
        "(<int> <reduce>)", "(<int> // <small>)", "(<int> % (<int> | 1))", "(<int> >> (<int> & 63))", "(j * j * <big>)",
        "((<int> & 255) << (j & 63))", "(-<int>)", "abs(<int>)", "min(<int>, <int>)", "max(<int>, <int>)", "(j ** 3)",
        "(<int> if <test> else <int>)", "(<int> + <test>)", "(<test> * <test>)", "int(<test>)", "len(<row>)",
        "int(<float>)", "math.floor(<float>)", "math.ceil(<float>)", "ord(s[<index>])", "DATA[<index>]", "tick(<int>)",
        "pick(<int>, <int>)", "<object>.bump(<int>)", "<object>.get()", "pair(<int>, <int>)[<bit>]", "Node(<int>).n",
        "swap(<row>, <index>)", "Leaf(<int>, <number>).get()", "Leaf(<int>, 1).twice", "KINDS[j & 3](<int>, 2).get()",
        "RULES[<index>](<int>)", "depth(j & 3)",
        "pick(*pair(<int>, j))", "TABLE[j & 3]", "TABLE.get(<key>, <int>)", "len(TABLE)", "int(s[j & 3])",
        "(lambda: <int>)()", "len(<row>[<index>:<index>])", "truth(<number>)", "truth(<object>.link)",
    ]),
    ("key", 4, &["j", "j & 3", "s[j & 3]", "WORDS[<index>]", "(j & 1, 2)", "<number>"]),
    ("number", 3, &[
        "j", "x", "MIXED[j & 3]", "MIXED[<index>]", "<int>", "<float>", "(<number> + <number>)",
        "(<number> * <number>)",
        "(<number> - <number>)", "min(<number>, <number>)", "max(<number>, <number>)",
    ]),
    ("text", 3, &["s[j & 3]", "s[<index>]", "WORDS[j & 3]", "WORDS[<index>]", "chr(<int> & 127)"]),
    ("literal", 6, &["'a'", "'1'", "''", "'push'", "'a longer word'", "'é'"]),
    ("class", 5, &["int", "float", "Node", "Leaf", "str"]),
    ("float", 6, &[
        "x", "x", "o.f", "0.5", "-2.25", "1e-30", "(<float> + <int>)", "(<float> * <float>)", "(<int> / 8)",
        "float(<int>)", "<object>.f", "halve(<float>)", "(<number> % 2.5)", "(<float> // <small>)",
        "(abs(<float>) ** 0.5)", "math.sin(<number>)", "math.log(<number>)", "float(<number>)",
    ]),
    ("test", 5, &[
        "(j & 1 == 0)", "(i > 20)", "(a < b)", "(j == 2)", "(not u)", "(<int> <order> <int>)", "(<float> < <int>)",
        "(0 <= <int> < 4)", "(<test> and <test>)", "(<test> or <test>)", "(<row> is <row>)", "(not <object>.link)",
        "(<text> <order> <text>)", "(<text> <order> <literal>)", "(<literal> <order> <text>)", "(<text> in 'a1 Z')",
        "(<text> in (<literal>, <literal>))", "(j in (0, 3, <small>))", "<text>.isdigit()", "<text>.isalpha()",
        "(<key> in TABLE)", "(not TABLE)", "isinstance(<number>, <class>)", "isinstance(THINGS[<index>], <class>)",
    ]),
    ("iterable", 4, &[
        "range(5)", "range(i % 7)", "range(6, -3, -1)", "xs[:4]", "range(<big>, <big> + 4)[:4]", "range(j & 7, 20, 3)",
        "range(1073741822, 1073741828)", "(1, <int>, 3)", "walk(<int>)", "ROWS[2]",
    ]),
    ("drain", 7, &["sum", "sum", "any", "all", "max", "min", "list"]),
    ("change", 26, &[
        "a = <edge>", "G = <edge>", "H = 2.5", "c = True", "x = 1e300", "x = math.nan", "u = o", "u = []", "s = 'éßΩd'",
        "ys[1] = <edge>", "o.n = 0.5", "o.link = None", "q = Slim()", "o.__dict__['n'] = 4", "xs = (1, 2, 3, 4)",
        "Node.__len__ = lambda self: 0", "Node.get = lambda self: 9", "max = min", "del c",
        "Node.__init__ = lambda self, n: setattr(self, 'n', 5)", "TABLE.clear()", "TABLE[1.0] = 8", "MIXED[1] = <edge>",
        "THINGS[0] = Liar()", "RULES[1] = abs", "Leaf.get = Node.get",
    ]),
    // Every value that is read this way counts toward the end, and no call is made for it.
    ("mix", 3, &[
        "h = (h * 31 + <place>) % 1000003", "h = (h * 31 + <place> + <place>) % 1000003", "h = (h + <int>) % 1000003",
    ]),
    ("place", 10, &["xs[0]", "ys[0]", "grid[0][0]", "xs[j & 1]", "o.n", "q.n", "o.link.n", "o.row[0]", "G", "tick(0)"]),
    ("spot", 3, &["o.spot", "o.spot", "<object>.spot", "SPOTS[j & 1]"]),
    ("renewal", 5, &[
        "<spot> = Spot(<spot>.x + 1 & 255, <number>)", "<spot> = Spot(j, <float>); h += <spot>.x", "<spot> = <spot>",
        "u = <spot>; <spot> = Spot(u.x + j & 255, 0.5); h += u.x", "h += <spot>.moved(<object>) + <spot>.x",
        "u = o.pair; <object>.pair = (j, u[0]); h += u[1]", "o.pair = (o.pair[1] + 1 & 63, j); h += q.pair[0]",
    ]),
    ("target", 8, &["xs[0]", "ys[0]", "grid[j & 1][0]", "ys[i & 1]", "o.n", "q.n", "NODES[j & 1].n", "G"]),
    ("statement", 40, &[
        "<mix>", "<mix>", "<mix>", "<mix>", "<mix>; <target> = h & 15; <mix>", "<mix>; <target> = h & 15; <mix>",
        "<renewal>", "<renewal>", "<mix>; <target> += 1; <mix>", "<mix>; <variable> = <int> <reduce>; <mix>",
        "<variable> = <int> <reduce>", "<variable> = <int> <reduce>", "<variable> = <int> <reduce>", "<variable> += j",
        "<variable> -= <small>", "a, b = b, a", "a, c = pair(<int>, <int>)", "xs = <row>", "xs, ys = ys, xs",
        "o = <object>", "grid[<index>] = <row>", "<object>.row = <row>", "<object>.link = <object>", "x = <float>",
        "<object>.f = <float>", "DATA[<index>] = <int> & 255", "set_global(<int>)", "<object>.bump(<int>)",
        "xs[0], ys[1] = ys[1], xs[0]", "a = c = <int> <reduce>", "u = <object> if <test> else None",
        "x = <number> % 1000", "TABLE[j & 3] = <int> <reduce>", "u = Leaf(<int>, <number>); note(vars(u))",
        "if len(ys) < 9: ys.append(j)", "c = <int> <reduce>; note(c)", "note(<drain>(<int> for j in <iterable>))",
        "note(<drain>(<float> for j in <iterable> if <test>))", "if i == <moment>: <change>",
        "if i == <moment> and j == 2: <change>",
        "if <test>:<block>", "if <test>:<block>\nelse:<block>", "for j in <iterable>:<block>",
        "for j in <iterable>:<block>", "for j in range(6):<block>\n    if <test>: <leave><block>",
        "for j, c in enumerate(<iterable>):<block>", "for j, c in zip(range(5), <row>):<block>",
        "for j, c in zip(<row>, (4, 3, 2, 1, 0)):<block>", "for j, _ in enumerate(s):<block>",
        "t = iter(ROWS[2])\nfor j, c in zip(t, t):<block>",
        "w = 5\nwhile (w := w - 1) > 0:<block>\n    if w < 1: break",
        "try:<block>\nexcept Exception as e: note(repr(e))",
    ]),
    ("turns", 8, &["10", "25", "25", "40", "40", "40", "70", "<many>"]),
    ("many", 3, &["200", "1300", "7000"]),
    ("moment", 6, &["1", "7", "19", "33", "1100", "6500"]),
];

const PRELUDE: &str = "
import math
G, H, MASK, digest, i = <small>, <small>, 0, 0, 0
def note(value):
    global digest
    digest = (digest * 31 + int.from_bytes(repr(value).encode())) % (2**61 - 1)
class Spot:
    def __init__(self, x, y): self.x, self.y = x, y
    def moved(self, owner):
        owner.spot = Spot(self.x + 3 & 255, 1.5)
        return self.x
SPOTS = [Spot(1, 2), Spot(3, 4)]
def truth(value): return 1 if value else 0
class Node:
    spot, pair = Spot(0, 0), (0, 0)
    def __init__(self, n): self.n = n
    def get(self): return self.n
    def bump(self, by):
        if by & 1: self.n += 1
        return self.n % (by | 1)
class Slim(Node):
    __slots__ = ('n',)
    def __init__(self): self.n, self.f, self.row, self.link = 1, 2.0, ROWS[1], NODES[0]
class Leaf(Node):
    def __init__(self, n, f):
        super().__init__(n + 1)
        self.f = self.g = f * 2
        self.twice = self.n * 2 if n & 1 else 0
    def get(self): return super().get() - 1
class Twig(Leaf):
    def get(self): return 7 // (self.n & 7)
class Liar:
    __class__ = str
KINDS, RULES = [Leaf, Leaf, Twig, Leaf], [lambda v: v + 1, lambda v: v & H, lambda v: len(str(v)), lambda v: -v]
TABLE, WORDS = {0: 1, 1: 2, 2: <small>, 3: 4, 'a': 5, 'push': 6, (1, 2): 7}, ['push', 'a', 'a longer word', 'pusher']
MIXED, THINGS = [1, 2.5, <small>, math.inf], [Node(1), Leaf(1, 2), 3, 'x']
def depth(n): return H & 7 if n == 0 else depth(n - 1) + 1
ROWS, DATA = [[1, 2, 3, 4], [<small>, 0, <small>, 5], [0, 1, 2, 3], [7, 7, 7, 7]], bytearray(b'wxyz')
NODES = [Node(<small>), Node(2), Node(3), Node(4)]
for v in NODES: v.f, v.row, v.link = 0.25, ROWS[v.n & 1], NODES[v.n & 3]
def counter(count=0):
    def tick(by):
        nonlocal count
        count += by & 7
        return count
    return tick
tick = counter()
def set_global(value):
    global H
    H = value <reduce>
def pick(p, q):
    if p <order> q: return p <arithmetic> H
    if q & 1: return 0
    return q
def pair(p, q):
    r = p <reduce>
    return r, q <reduce>
def halve(f):
    h = f / 2
    return h if h > 1 else f
def swap(row, k):
    old = row[k]
    row[k] = row[0]
    return old
def walk(n):
    for step in range(4):
        if n + step & 3: yield (n + step + H) <reduce>
";
