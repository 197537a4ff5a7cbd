"""Bytes to text, a block at a time, so that a large file is never in memory beside its table."""

import io
import re
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, replace
from itertools import islice
from typing import Any, BinaryIO

import rs_chardet
import webencodings

from lloydlab.errors import BadInput

_BLOCK_SIZE = 1 << 19
_MAX_LINE = 1 << 24
_WEB_LABELS = {
    "cp874": "windows-874", "cp932": "shift_jis", "GBK": "gb18030", "mac_roman": "macintosh", "macroman": "macintosh",
}  # fmt: skip
"""For the encodings that a user of Python calls by another name. What chardetng calls GBK includes GB 18030."""
_GARBLED = re.compile(
    r"\w{0,20}(?:[a-z][ŠŒŽŸŚŤŹ\x80-\x9f]|[A-Za-z][‡ˆ‰‹˜›§Ÿ][a-z]|[a-z]—[a-z]\b|[a-z]–[ao]s?\b)\w{0,20}"
)


@dataclass(frozen=True)
class Text:
    """Text that can be read from its start any number of times."""

    pieces: Callable[[], Iterable[str]]
    encoding: str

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
                yield rewrite(piece + file.readline(_MAX_LINE))

        return replace(self, pieces=pieces)


def decode(file: BinaryIO, label: str | None) -> Text:
    """The file's text, as a browser would find it."""

    def blocks(size: int = _BLOCK_SIZE) -> Iterator[bytes]:
        position = 0  # Our own, since two readers may share the file.
        while file.seek(position) >= 0 and (block := file.read(size) + file.readline(_MAX_LINE)):
            position += len(block)
            yield block

    # A bounded sample: ASCII tells the detector nothing, and it takes a second over 14 MB of anything else.
    sample = b"".join(islice((block for block in blocks(1 << 16) if not block.isascii()), 4))
    label = label or rs_chardet.detect_rs_enc_name(sample)
    label = _WEB_LABELS.get(label, label)
    try:
        encoding = webencodings.iter_decode(blocks(), label)[1]
    except LookupError:
        raise BadInput(f"No encoding is called {label!r}. Try utf-8, windows-1252 or utf-16.") from None
    return Text(lambda: webencodings.iter_decode(blocks(), label)[0], encoding.name)


def doubts_about(text: Text, start: str) -> list[str]:
    """No browser finds Mac Roman by itself. Its small accented letters then show as capitals and signs."""
    garbled = text.encoding in ("windows-1252", "windows-1250") and _GARBLED.search(start[: 1 << 16])
    advice = "looks garbled. If the file is from an old Mac, set the encoding to macintosh."
    return [f"“{garbled[0]}” {advice}"] if garbled else []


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
