"""What a package gets for `ssl` if it cannot be imported without one. Many never use it."""


def __getattr__(name: str) -> object:
    raise AttributeError(f"ssl has no {name!r}: puffadder does not have this part of the standard library")
