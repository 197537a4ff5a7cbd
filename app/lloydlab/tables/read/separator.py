"""What separates the cells of a text: whichever cuts the most neighbouring lines into as many cells."""

import re
from itertools import pairwise

from lloydlab.tables.cells import is_missing
from lloydlab.tables.parse.numbers import marks_of
from lloydlab.tables.read.header import REMARK

# Ties go to the first. Any prose has spaces, so they and the file of one column ("") need far more lines.
_WEIGHTS = {"\t": 8, ";": 8, "|": 8, ",": 8, " ": 1, "": 1}
_RAGGED = 0.25
"""What two lines count for if both are cut, but not into as many cells."""
_QUOTED = re.compile(r'(?<![^,;\t| \r\n])"[^"]*(?:""[^"]*)*"')


def find_separator(lines: list[str]) -> str:
    """A `sep=` line settles it. A space stands for any run of spaces, and nothing for one column."""
    if declared := re.match(r'"?sep=([\t !#-~])"?[,;\t]*\s*$', "".join(lines[:1])):
        return declared[1]
    unquoted = _QUOTED.sub("_", "".join(lines)[: 1 << 20])
    lines = [line.strip(" ") for line in re.split(r"[\r\n]+", unquoted) if line.strip()]
    lines = [line for line in lines if not REMARK.match(line)] or lines

    def score(separator: str) -> tuple[float, bool]:
        cuts = [_n_cuts(line, separator) for line in lines]
        agreement = sum(1 if above == below else _RAGGED for above, below in pairwise(cuts) if above and below)
        return _WEIGHTS[separator] * agreement, any(cuts)

    return max((each for each in _WEIGHTS if each != "," or not _has_commas_only_in_numbers(lines)), key=score)


def _n_cuts(line: str, separator: str) -> int:
    """For a file of one column, 1 if the line could be its cell."""
    if separator == " ":
        return len(line.split()) - 1
    if separator:
        return line.count(separator)
    is_words = not re.search(r"\d", line) or " " not in line
    return int(is_words or is_missing(line) or bool(marks_of(line, decorated=True)))


def _has_commas_only_in_numbers(lines: list[str]) -> bool:
    """As under a lone name, or beside another separator. Bare lines such as 5,9 are two cells each."""
    cut = [re.split(r"[\t;| ]", line[:400])[: None if len(line) <= 400 else -1] or [","] for line in lines]
    found = [(index, word) for index, words in enumerate(cut) for word in words if "," in word.removesuffix(",")]
    if not found or not all(marks_of(word, decorated=True) and re.search(r"\d,\d", word) for _, word in found):
        return False
    if [line[:2] for line in lines[1:4]] == ["1,", "2,", "3,"]:  # R's row names, under a header that is one short.
        return False
    first = found[0][0]
    return (first > 0 and "," not in lines[first - 1]) or all(re.search(r"[\t;|]|\d +\S*\d", line) for line in lines)
