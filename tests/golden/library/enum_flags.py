from enum import Flag, IntFlag, auto


class Perm(Flag):
    R = auto()
    W = auto()
    X = auto()
    ALL = R | W | X


class Bits(IntFlag):
    A = 1
    B = 4


print(list(Perm), Perm.R | Perm.X, repr(Perm.R | Perm.W), repr(Perm(0)), Perm(0), ~Perm.R, Perm(7), Perm)
print(Perm.R in Perm.ALL, list(Perm.ALL), len(Perm.ALL), bool(Perm.R & Perm.W), Perm(-1))
print(repr(Bits.A | 8), Bits.A | Bits.B, repr(Bits(8)), repr(~Bits.A), repr(4 & Bits.B), Bits.B + 1)
try:
    Perm(8)
except ValueError as error:
    print(error)
