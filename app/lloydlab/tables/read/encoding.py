"""Bytes to text, a block at a time, so that a large file is never in memory beside its table."""

import io
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from itertools import islice
from typing import Any, BinaryIO

import chardetng_py
import webencodings

from lloydlab.errors import BadInput

_BLOCK_SIZE = 1 << 16


@dataclass(frozen=True)
class Text:
    """Text that can be read from its start any number of times."""

    pieces: Callable[[], Iterable[str]]

    def utf8(self) -> Iterator[bytes]:
        return (piece.encode() for piece in self.pieces())

    def open(self) -> io.TextIOBase:
        """Line ends stay as they are."""
        return io.TextIOWrapper(as_file(self.utf8()), "utf-8", newline="")

    def rewritten(self, rewrite: Callable[[str], str]) -> "Text":
        """The text after `rewrite`, which is given some whole lines at a time."""

        def pieces() -> Iterator[str]:
            file = self.open()
            while piece := file.read(_BLOCK_SIZE):
                yield rewrite(piece + file.readline(_BLOCK_SIZE << 8))

        return Text(pieces)


def decode(file: BinaryIO, label: str | None) -> tuple[Text, str]:
    """The file's text and the name of its encoding, as a browser would find them."""

    def blocks() -> Iterator[bytes]:
        position = 0  # Our own, since two readers may share the file.
        while file.seek(position) >= 0 and (block := file.read(_BLOCK_SIZE) + file.readline(_BLOCK_SIZE << 8)):
            position += len(block)
            yield block

    # A bounded sample: ASCII tells the detector nothing, and it takes a second over 14 MB of anything else.
    sample = b"".join(islice((block for block in blocks() if not block.isascii()), 4))
    label = label or chardetng_py.detect(sample, allow_utf8=True)
    try:
        encoding = webencodings.iter_decode(blocks(), label)[1]
    except LookupError:
        raise BadInput(f"No encoding is called {label!r}. Try utf-8, windows-1252 or utf-16.") from None
    return Text(lambda: webencodings.iter_decode(blocks(), label)[0]), encoding.name


def as_file(pieces: Iterator[bytes]) -> "io.BufferedReader[_Stream]":
    return io.BufferedReader(_Stream(pieces))


class _Stream(io.RawIOBase):
    def __init__(self, pieces: Iterator[bytes]) -> None:
        self._pieces = filter(None, pieces)
        self._rest = memoryview(b"")

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        piece = self._rest or memoryview(next(self._pieces, b""))
        size = min(len(buffer), len(piece))
        buffer[:size], self._rest = piece[:size], piece[size:]
        return size
