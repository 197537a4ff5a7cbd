"""Columns kept apart by padding. The padding is rewritten as one separator."""

import re
from bisect import bisect
from collections.abc import Callable
from functools import partial
from itertools import pairwise

_QUOTED = r'(?<![^\s])"[^"\r\n]*(?:""[^"\r\n]*)*"'
_WORD = re.compile(rf"{_QUOTED}|[^ \t\r\n]+")


def _body(lines: list[str]) -> list[str]:
    """Some lines that are clear of titles and notes."""
    lines = [line for line in lines if line.strip()]
    return lines[len(lines) // 3 : max(len(lines) - 3, 2 * len(lines) // 3 + 1)]


def unpadder(lines: list[str], separator: str) -> tuple[Callable[[str], str] | None, str]:
    """Judge the first lines. Returns the rewrite that the text needs, if any, and its separator after that."""
    lines = [line.rstrip("\r\n") for line in lines if line.strip()]
    body = _body(lines)
    if separator == " ":
        if len({len(_WORD.findall(line)) for line in body}) > 1 or _has_spaced_cells(lines, body):
            if cuts := _gutters(body):
                return partial(_by_line, partial(_cut_at, cuts)), "\t"
            if all("  " in line.strip() for line in body):
                return partial(_by_line, lambda line: re.sub(r"\s{2,}|\t", "\t", line.strip())), "\t"
        return _squeeze_spaces, " "
    rows = [line.split("\t") for line in lines[len(lines) // 8 :]]
    if separator == "\t" and _is_padded_with_tabs(rows):
        return partial(_by_line, lambda line: "\t".join(filter(None, line.split("\t")))), "\t"
    spaced_quote = re.compile(rf'{re.escape(separator)} +(?="[^"\r\n]+" *(?:{re.escape(separator)}|[\r\n]|$))')
    if separator and any(spaced_quote.search(re.sub(r'(?<![^,;|\t])"(?:[^"]|"")*"', "", line)) for line in lines):
        return lambda text: spaced_quote.sub(lambda _: separator, text), separator
    return None, separator


def _is_padded_with_tabs(rows: list[list[str]]) -> bool:
    """Lines of different lengths that hold the same number of cells. Blank cells would leave the lengths equal."""
    lengths, n_filled = {len(row) for row in rows}, {len(row) - row.count("") for row in rows}
    return len(lengths) > 1 and len(n_filled) == 1 and len(rows) > 3


def _has_spaced_cells(lines: list[str], body: list[str]) -> bool:
    """Whether some line, such as the header, has as many cells as the rows only if single spaces do not separate."""
    n_words = len(_WORD.findall(body[0])) if body else 0
    return any(len(re.split(r"\s{2,}", line.strip())) == n_words < len(_WORD.findall(line)) for line in lines)


def _gutters(body: list[str]) -> list[int]:
    """The middle of each gap that runs down all the rows; nothing if the cells are not in line."""
    inked = {place for line in body for place, character in enumerate(line[:10_000]) if character != " "}
    gaps = [(left, right) for left, right in pairwise(sorted(inked)) if right - left > 1]
    n_cells = max(len(re.split(r"\s{2,}", line.strip())) for line in body)
    is_aligned = len(gaps) + 1 >= n_cells > 1 and not any("\t" in line or len(line) > 10_000 for line in body)
    # A gap of one space is inside a cell, such as "New York", if the others are wider and there is a gap too many.
    wide = [gap for gap in gaps if gap[1] - gap[0] > 2]
    return [(left + right) // 2 for left, right in (wide if len(wide) + 1 >= n_cells else gaps)] if is_aligned else []


def _cut_at(cuts: list[int], line: str) -> str:
    """Cells go to the column under their middle, so that a blank keeps its place and a long value is not cut."""
    words = list(re.finditer(r"\S+(?: \S+)*", line))
    if len(words) == len(cuts) + 1:
        return "\t".join(word[0] for word in words)
    cells: list[list[str]] = [[] for _ in range(len(cuts) + 1)]
    for word in _WORD.finditer(line):
        cells[bisect(cuts, sum(word.span()) / 2 - 1)].append(word[0])
    return "\t".join(map(" ".join, cells))


def _squeeze_spaces(text: str) -> str:
    if '"' in text:
        return _by_line(lambda line: " ".join(_WORD.findall(line)), text)
    return _by_line(lambda line: " ".join(filter(None, line.split(" "))), text.replace("\t", " "))


def _by_line(rewrite: Callable[[str], str], text: str) -> str:
    lines = text.replace("\r\n", "\n").replace("\r", "\n").split("\n")
    return "\n".join(line and rewrite(line) for line in lines)
