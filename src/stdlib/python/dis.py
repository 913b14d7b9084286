"""Shows puffadder's bytecode, which is not CPython's."""

from collections import namedtuple

from _dis import dis, instructions, opcode_names

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator
    from types import CodeType

__all__ = [
    "COMPILER_FLAG_NAMES",
    "Instruction",
    "Positions",
    "dis",
    "findlinestarts",
    "get_instructions",
    "opmap",
    "opname",
]

COMPILER_FLAG_NAMES = {
    0x1: "OPTIMIZED",
    0x2: "NEWLOCALS",
    0x4: "VARARGS",
    0x8: "VARKEYWORDS",
    0x10: "NESTED",
    0x20: "GENERATOR",
    0x40: "NOFREE",
    0x80: "COROUTINE",
    0x100: "ITERABLE_COROUTINE",
    0x200: "ASYNC_GENERATOR",
    0x4000000: "HAS_DOCSTRING",
    0x8000000: "METHOD",
}

Positions = namedtuple("Positions", "lineno end_lineno col_offset end_col_offset", defaults=[None, None, None, None])
Instruction = namedtuple("Instruction", "opname argval offset positions")

# The few kinds of instruction that `co_code` tells apart.
opname: list[str] = opcode_names.split()
opmap = {name: number for number, name in enumerate(opname)}
hasjrel = [opmap["JUMP_FORWARD"], opmap["JUMP_BACKWARD"]]
hasjabs: list[int] = []


def get_instructions(x: object) -> Iterator[Instruction]:
    """Iterate over the instructions of a function, a code object or source text."""
    return (Instruction._make((*fields, Positions(line))) for fields, line in instructions(x))


def findlinestarts(code: CodeType) -> Iterator[tuple[int, int | None]]:
    """Iterate over the offsets at which a line starts, each with its line."""
    return ((start, line) for start, _, line in code.co_lines())
