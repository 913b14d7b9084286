"""The flags of `re`. They are apart because they need `enum`, which most uses of `re` do not."""

from enum import KEEP, IntFlag, global_flag_repr


class RegexFlag(IntFlag, boundary=KEEP):
    """Options for a regular expression."""

    __module__ = "re"

    NOFLAG = 0
    ASCII = A = 256
    IGNORECASE = I = 2  # noqa: E741
    LOCALE = L = 4
    UNICODE = U = 32
    MULTILINE = M = 8
    DOTALL = S = 16
    VERBOSE = X = 64
    DEBUG = 128

    _numeric_repr_ = staticmethod(hex)
    __repr__ = __str__ = global_flag_repr
