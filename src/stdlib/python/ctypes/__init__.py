"""The sizes of C's types, which packages ask for as they are imported. puffadder cannot call C."""

import _struct


class _SimpleCData:
    """A type of C, by its code in `struct`."""

    _type_: str


_CODES = "bool:? char:c byte:b ubyte:B short:h ushort:H int:i uint:I long:l ulong:L longlong:q ulonglong:Q"
_CODES += " size_t:N ssize_t:n float:f double:d void_p:P char_p:P wchar_p:P"

for _name, _code in (pair.split(":") for pair in _CODES.split()):
    globals()[f"c_{_name}"] = type(f"c_{_name}", (_SimpleCData,), {"_type_": _code})


class CDLL:
    """It refuses as it would a library that is not there, which packages are ready for."""

    def __init__(self, name: object, *args: object, **options: object) -> None:
        raise OSError(f"cannot load {name}: puffadder cannot call C")


def sizeof(kind: type[_SimpleCData]) -> int:
    return _struct.calcsize(kind._type_)


def __getattr__(name: str) -> object:
    raise AttributeError(f"ctypes has no {name!r}: puffadder cannot call C")
