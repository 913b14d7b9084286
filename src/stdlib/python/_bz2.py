"""Lets packages import `bz2` for files that they may never be given. Using it is refused."""

_REFUSAL = "puffadder does not have bzip2 compression"


class BZ2Compressor:
    def __init__(self, *_: object) -> None:
        raise OSError(_REFUSAL)


class BZ2Decompressor:
    """It refuses as it would data of another kind, so that `tarfile` goes on to its other formats."""

    eof = False
    needs_input = True

    def decompress(self, data: bytes, max_length: int = -1) -> bytes:
        raise OSError(_REFUSAL)
