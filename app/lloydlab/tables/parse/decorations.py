"""What people write around a number, and whether a column's cells bear that reading out."""

import re
from collections import Counter
from dataclasses import dataclass
from typing import Literal

_MULTIPLES = {
    word: 10.0**power
    for power, words in (
        (3, "k thousand tsd"),
        (6, "m mm mn mio mil million"),
        (9, "b bn mrd billion"),
        (12, "t tn trillion"),
    )
    for word in words.split()
}
_ALSO_UNITS = frozenset({"m", "mm", "b", "t", "mil", " K"})
_MIN_SHARE_WITH_UNIT = 0.9
_BOUND = r"(?i:[<>]=?|[≤≥~≈]|(?:under|over|less than|more than|up to|about|approx\.?|ca\.) ) ?"
_WORD = r"°?[^\W\d_]{1,12}\.?(?:(?<=m)9)?"
# Shapes have 9 for every digit but a leading zero. The first ending that fits names the decoration.
_DECORATED = re.compile(
    rf"(?P<before>\s*(?P<bound>{_BOUND})?)(?P<number>[^09]{{0,8}}[09](?:[09.,'’\s]*[09])?(?: ?[%€$£])?)"
    r"(?P<after>(?P<open>\+| (?:or|and) [a-z]+)?(?:"
    r"(?P<flag> [bcdefnprsuz]{1,3}| ?[*†‡]{1,3}| ?[(\[][a-z][)\]])"
    r"|(?P<label> ?[-–=:] ?[^\W\d][^09]{2,}| ?\([^\W\d][^09]{2,}\))"
    rf"|(?P<word> ?(?:°|{_WORD}(?:[ /]{_WORD})?))\+?(?: ?[€$£])?"
    r")?\s*)"
)
_DEGREE = re.compile(
    r"(?i)\b(very|not|strongly|extremely|never|always|low|high|poor|excellent|neutral|none|sehr|nicht|très|pas|muy|nada)"
)


@dataclass(frozen=True)
class Decoration:
    kind: Literal["bound", "flag", "label", "word"]
    """As in 5+, 71.9 p, 5 - Very much, and 1.2K or 72 kg."""
    text: str
    is_bounded: bool
    is_halved: bool
    """A reading below a limit of detection, such as <0.5, lies between zero and the limit."""

    @property
    def unit(self) -> str:
        return self.text.strip().casefold().removesuffix("s")

    def is_doubtful(self, is_among_plain: bool, factor: float) -> bool:
        """Multiples, a scale's labels and a unit that every cell has leave no doubt."""
        return self.is_halved or (self.kind != "label" and factor == 1 and is_among_plain)


def split_decoration(shape: str) -> tuple[str, str, str, Decoration | None]:
    """What comes before the number, the number (empty if there is none), what comes after, and what that is."""
    match = _DECORATED.fullmatch(shape)
    if not match or (match["label"] and match["number"] not in ("0", "9", "99")):
        return "", "", "", None
    kind: Literal["bound", "flag", "label", "word"] = (
        "flag" if match["flag"] else "label" if match["label"] else "word" if match["word"] else "bound"
    )
    is_halved = match["bound"] in ("<", "< ") and not re.fullmatch("9999|[-−].*", match["number"])  # Not a year.
    decoration = Decoration(kind, match[kind] or "", bool(match["bound"] or match["open"]), is_halved)
    return match["before"], match["number"], match["after"], decoration


def factors_of(
    found: Counter[Decoration | None], n_filled: int, has_currency: bool, is_known: bool
) -> dict[Decoration | None, float]:
    """The decorations to read, each with what it multiplies by. None stands for plain numbers.

    `found` counts the cells with each. Unless the column `is_known` to hold numbers, words must be one unit or be
    multiples, or else 4WD and 12 Elm Road would be numbers; and labels must be a scale's, unlike 1 - Sales.
    Nothing but bounds, as in <20 and 20+, are the bands of a category.
    """
    words = [each for each in found if each and each.kind == "word"]
    texts, units = {each.text for each in words}, {each.unit for each in words}
    is_multiple = units <= _MULTIPLES.keys() and (
        has_currency or units > {"k"} or not any({text, text.strip()} & _ALSO_UNITS for text in texts)
    )
    is_mostly_read = found.total() >= _MIN_SHARE_WITH_UNIT * n_filled
    labels = [each.text for each in found if each and each.kind == "label"]
    is_read = {
        "word": is_known or is_multiple or (len(units) == 1 and is_mostly_read),
        "label": is_known or None in found or any(map(_DEGREE.search, labels)),
    }
    factors: dict[Decoration | None, float] = {None: 1.0}
    is_banded = not is_known and all(each and each.is_bounded for each in found)
    for each in found:
        if each and is_read.get(each.kind, True) and not is_banded:
            factors[each] = (_MULTIPLES[each.unit] if is_multiple and each.kind == "word" else 1) / (1 + each.is_halved)
    return factors
