"""Lets packages import `bz2` for files that they may never be given. Using it is refused."""


class BZ2Compressor:
    def __init__(self, *_: object) -> None:
        raise OSError("puffadder does not have bzip2 compression")  # `tarfile` then tries its other formats.


class BZ2Decompressor(BZ2Compressor):
    pass
