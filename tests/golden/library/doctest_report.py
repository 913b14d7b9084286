import doctest
import os

__file__ = os.path.relpath(__file__)


def half(n):
    """
    >>> half(4)
    2
    >>> for n in 2, 6:
    ...     print(half(n), end="\\n\\n")
    1
    <BLANKLINE>
    3
    <BLANKLINE>
    >>> half(None)
    Traceback (most recent call last):
      ...
    TypeError: unsupported operand type(s) for //: 'NoneType' and 'int'
    >>> list(range(20))  # doctest: +ELLIPSIS
    [0, 1, ..., 19]
    >>> half(5)
    2.5
    """
    return n // 2


class Quiet:
    def method(self):
        """
        >>> 1 + 1
        2
        """


print(doctest.testmod(verbose=False))
print(doctest.testmod(verbose=True))
