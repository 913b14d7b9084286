//! The instructions of a pickle, by the names that `pickletools` gives them.

macro_rules! opcodes {
    ($($name:ident $byte:literal)*) => { $(pub const $name: u8 = $byte;)* };
}

opcodes! {
    MARK b'(' STOP b'.' POP b'0' POP_MARK b'1' DUP b'2' PROTO 0x80 FRAME 0x95
    NONE b'N' NEWTRUE 0x88 NEWFALSE 0x89 FLOAT b'F' BINFLOAT b'G'
    INT b'I' BININT b'J' BININT1 b'K' BININT2 b'M' LONG b'L' LONG1 0x8a LONG4 0x8b
    STRING b'S' BINSTRING b'T' SHORT_BINSTRING b'U' UNICODE b'V' BINUNICODE b'X' SHORT_BINUNICODE 0x8c BINUNICODE8 0x8d
    BINBYTES b'B' SHORT_BINBYTES b'C' BINBYTES8 0x8e BYTEARRAY8 0x96 NEXT_BUFFER 0x97 READONLY_BUFFER 0x98
    TUPLE b't' EMPTY_TUPLE b')' TUPLE1 0x85 TUPLE2 0x86 TUPLE3 0x87
    LIST b'l' EMPTY_LIST b']' APPEND b'a' APPENDS b'e'
    DICT b'd' EMPTY_DICT b'}' SETITEM b's' SETITEMS b'u' EMPTY_SET 0x8f ADDITEMS 0x90 FROZENSET 0x91
    GET b'g' BINGET b'h' LONG_BINGET b'j' PUT b'p' BINPUT b'q' LONG_BINPUT b'r' MEMOIZE 0x94
    GLOBAL b'c' STACK_GLOBAL 0x93 EXT1 0x82 EXT2 0x83 EXT4 0x84 PERSID b'P' BINPERSID b'Q'
    REDUCE b'R' BUILD b'b' INST b'i' OBJ b'o' NEWOBJ 0x81 NEWOBJ_EX 0x92
}
