"""The limits of a pattern, which the library's `re._parser` reads. The engine itself is `_re`."""

MAXREPEAT = 2**32 - 1
MAXGROUPS = 2**30 - 1
