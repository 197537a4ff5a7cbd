"""Numbers as people type them: 1.234,50 €, (80.25), 12 %, 1'000, <0.5, 72 kg.

A column of a million cells has only a few dozen *shapes*, a shape being a cell with its digits turned to nines. We
judge each shape once, in Python, and leave the digits to Arrow. So the whole column has its say on the decimal mark.
"""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import lru_cache
from typing import Literal

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from lloydlab.settings.reading import Mark
from lloydlab.tables.cells import (
    Cells,
    Codes,
    Floats,
    bytes_of,
    copy_into,
    encode,
    from_bytes,
    from_numpy,
    from_texts,
    is_missing,
    is_text,
    offsets_of,
    sample,
    to_floats,
    with_nulls,
)
from lloydlab.tables.parse.decorations import Decoration, factors_of, split_decoration

LARGEST = 1e150
"""Past this a square overflows. Such a value counts as infinite, and so as missing."""

Decorations = Literal["none", "usual", "any"]
"""Which decorated numbers are read: "any" is for a column that is known to hold numbers."""

_UNIT = (
    r"(?:[A-Z]{0,2}\$|[¢-¥₠-₿฿￥円元%‰]|USD|EUR|GBP|CHF|JPY|CNY|INR|CAD|AUD|SEK|NOK|DKK|PLN|CZK|BRL"
    r"|[kK]r\.?|Fr\.|Rs\.?|zł|Kč|Ft|руб\.?)"
)
_NINES = bytes.maketrans(b"012345678", b"999999999")
_NONZERO_TO_NINE = str.maketrans("12345678１２３４５６７８９０．，－％", "9" * 17 + "0.,-%")
_LATER_DIGIT = re.compile("(?<=[09])0")
_MAX_LENGTH = 400
_MAX_DECORATIONS, _MAX_SHAPES = 20, 5000
"""With more in a sample, or in a column, the cells are addresses, hashes or the like."""
_BARE = re.compile(r"-?[0-9]+(?:[.,][0-9]+)?(?:[eE][+-]?[0-9]+)?")
_MARK = re.compile(r"[09][.,]|[.,][09]")
_COMMA_TO_POINT = bytes.maketrans(b",", b".")
_SWAP_MARKS = bytes.maketrans(b".,", b",.")


def _grammar(mark: str, other: str) -> re.Pattern[str]:
    grouped = rf"9{{1,3}}(?:[{other}'’\s][09]99)+" + (
        "|99?(?:,[09]9)+,[09]99" if other == "," else ""
    )  # The second is India's.
    return re.compile(
        rf"(?P<before>[\s'(+−–-]{{0,40}}(?:(?P<prefix>{_UNIT})[\s(+−–-]{{0,40}})?)"
        rf"(?P<digits>(?:(?:{grouped}|[09]+)(?:{mark}[09]*)?|{mark}[09]+)(?:[eE][+-]?[09]+)?)"
        rf"(?P<after>[\s)-]{{0,40}}(?:(?P<suffix>{_UNIT})[\s)-]{{0,40}})?)"
    )


_GRAMMARS: dict[Mark, re.Pattern[str]] = {".": _grammar(r"\.", ","), ",": _grammar(",", ".")}


@dataclass(frozen=True)
class _Form:
    """How to read the cells of one shape."""

    stencil: str
    """1 under each byte that belongs to the bare number, 0 under signs, units and thousands marks."""
    sign: int
    unit: str
    decoration: Decoration | None = None


@dataclass(frozen=True)
class Parsed:
    """A column's values, NaN where a cell has none."""

    values: Floats
    """In single precision where that is exact. Vectors are (width, rows)."""
    notation: str | None = None
    """The decimal mark or date order that they were read with. None where it makes no difference."""
    guessed: bool = False
    """Whether another notation fits the cells as well."""
    is_date: bool = False
    strays: NDArray[np.intp] = field(default_factory=lambda: np.empty(0, np.intp))
    """The rows that hold neither a value nor a mark for missing."""
    units: frozenset[str] = frozenset()
    is_decorated: bool = False
    doubtful_row: int | None = None
    """The first row whose decoration was dropped or estimated, as in 71.9 p or <0.5."""
    order: list[str] = field(default_factory=list)
    fault: str = ""
    """Why lists of numbers are not vectors."""


def by_level(values: Floats, codes: Codes, levels: pa.Array) -> Parsed:
    """A column from the value of each of its distinct cells. Those without one are strays, or marks for missing."""
    is_stray = np.zeros(len(values) + 1, np.bool_)
    for code in np.flatnonzero(np.isnan(values)):
        is_stray[code] = not is_missing(levels[code].as_py())
    return Parsed(np.append(values, np.nan)[codes], strays=np.flatnonzero(is_stray[codes]))


@lru_cache(maxsize=4096)
def _form(shape: str, mark: Mark) -> _Form | None:
    match = _GRAMMARS[mark].fullmatch(shape)
    if not match:
        return None
    before, digits, after = match.group("before", "digits", "after")
    n_minuses = sum((before + after).count(minus) for minus in "-−–")
    if n_minuses > 1 or before.count("(") != after.count(")"):
        return None
    kept = "".join("1" if each in "09eE+-" + mark else "0" * len(each.encode()) for each in digits)
    stencil = "0" * len(before.encode()) + kept + "0" * len(after.encode())
    return _Form(stencil, -1 if n_minuses or "(" in before else 1, match["prefix"] or match["suffix"] or "")


@lru_cache(maxsize=4096)
def _decorated_form(shape: str, mark: Mark) -> _Form | None:
    if plain := _form(shape, mark):
        return plain
    before, number, after, decoration = split_decoration(shape)
    if not (form := _form(number, mark)):
        return None
    return _Form(
        "0" * len(before.encode()) + form.stencil + "0" * len(after.encode()), form.sign, form.unit, decoration
    )


def _shape_of(text: str) -> str:
    return _LATER_DIGIT.sub("9", text.translate(_NONZERO_TO_NINE)) if len(text) <= _MAX_LENGTH else ""


def marks_of(text: str, decorated: bool = False) -> tuple[Mark, ...]:
    """The decimal marks with which this text is a number: both for 12 or 1,250, and none for a word."""
    return _marks_of_digits(text.translate(_NONZERO_TO_NINE), decorated) if len(text) <= _MAX_LENGTH else ()


@lru_cache(maxsize=4096)
def _marks_of_digits(text: str, decorated: bool) -> tuple[Mark, ...]:
    return tuple(mark for mark in _GRAMMARS if (_decorated_form if decorated else _form)(_shape_of(text), mark))


def parse_numbers(
    cells: Cells, mark: Mark | None = None, guess: Mark = ".", decorations: Decorations = "usual"
) -> Parsed | None:
    """Read a column with the given decimal mark, or with the one that most of its cells need, or else with `guess`.

    Returns None if it is not a column of numbers. With a given mark or not, a cell that does not fit is a stray.
    """
    if is_text(cells):
        if bare := _parse_bare(cells, mark):
            return bare
        return _parse_shapes(cells, mark, guess, decorations) if decorations == "any" or _has_numbers(cells) else None
    is_number = pa.types.is_integer(cells.type) or pa.types.is_floating(cells.type) or pa.types.is_decimal(cells.type)
    return Parsed(finite(to_floats(cells))) if is_number else None


def _has_numbers(cells: Cells) -> bool:
    """A quick look that spares a column of words the full reading."""
    for size in (16, 256):
        counts = {text: n for text, n in Counter(sample(cells, size)).items() if not is_missing(text)}
        if 8 * sum(n for text, n in counts.items() if marks_of(text)) >= sum(counts.values()):
            return True
    shapes = {text: shape for text in counts if "9" in (shape := _shape_of(text))}
    forms = {text: _decorated_form(shape, ".") or _decorated_form(shape, ",") for text, shape in shapes.items()}
    is_mostly_read = 2 * sum(counts[text] for text, form in forms.items() if form) >= sum(counts.values())
    return is_mostly_read and len({form.decoration for form in forms.values() if form}) <= _MAX_DECORATIONS


def _parse_bare(cells: Cells, mark: Mark | None) -> Parsed | None:
    """The short way, for a column with nothing but digits, signs and a decimal mark that its first cells prove."""
    first = cells.slice(0, 64)
    texts = (text for start, size in ((0, 16), (16, 48)) for text in first.slice(start, size).to_pylist() if text)
    for text in () if all(bytes_of(chunk).isdigit() for chunk in first.chunks) else texts:
        if not _BARE.fullmatch(text):
            return None
        if mark is None and not text.isdigit() and len(marks := marks_of(text)) == 1:
            mark = marks[0]
            break
    if mark is None and any(b"." in bytes_of(chunk) for chunk in cells.chunks):
        return None
    chunks = (
        _rebuilt(chunk, bytes_of(chunk).translate(_SWAP_MARKS)) if mark == "," else chunk for chunk in cells.chunks
    )
    try:
        values = copy_into((chunk.cast(pa.float64()) for chunk in chunks), np.float64, _room_for(cells))
    except pa.ArrowInvalid:
        return None
    return Parsed(finite(values), mark)


def _parse_shapes(cells: Cells, mark: Mark | None, guess: Mark, decorations: Decorations) -> Parsed:
    if any(b"\xef\xbc" in bytes_of(chunk) for chunk in cells.chunks):  # Full-width digits and signs.
        cells = with_nulls(pc.utf8_normalize(cells, "NFKC"))
    codes, distinct = encode(pa.chunked_array(map(_shapes, cells.chunks), pa.string()))
    shapes = ["", *distinct.to_pylist()]
    decorations = "none" if decorations == "usual" and len(shapes) > _MAX_SHAPES else decorations
    codes += 1  # Null takes the empty shape.
    votes: Counter[Mark] = Counter()
    matters = False
    counts = np.bincount(codes, minlength=len(shapes)).tolist()
    for shape, count in zip(shapes, counts, strict=True):
        marks = marks_of(shape, decorations != "none")
        matters |= bool(marks) and bool(_MARK.search(shape))
        if len(marks) == 1:
            votes[marks[0]] += count
    guessed = matters and mark is None and votes["."] == votes[","]
    mark = mark or (guess if votes["."] == votes[","] else votes.most_common(1)[0][0])
    form_of = _form if decorations == "none" else _decorated_form
    forms = [form_of(shape, mark) if len(shape) <= _MAX_LENGTH else None for shape in shapes]

    found = Counter[Decoration | None]()
    for form, count in zip(forms, counts, strict=True):
        found.update({form.decoration: count} if form else {})
    n_filled = sum(count for shape, count in zip(shapes, counts, strict=True) if not is_missing(shape))
    factors = factors_of(found, n_filled, any(form.unit for form in forms if form), decorations == "any")
    forms = [form if form and form.decoration in factors else None for form in forms]

    stencils = [form.stencil if form else "0" * len(shape.encode()) for form, shape in zip(forms, shapes, strict=True)]
    is_decorated = any(factors)
    values = np.empty(len(cells)) if is_decorated else _room_for(cells)
    copy_into(_cut_out(cells, codes, stencils), np.float64, values)
    with np.errstate(over="ignore"):
        values *= np.array([form.sign * factors[form.decoration] if form else 1 for form in forms], values.dtype)[codes]
    is_stray = np.array([not form and not is_missing(shape) for form, shape in zip(forms, shapes, strict=True)])
    units = frozenset(form.unit for form in forms if form)
    doubtful = [
        code
        for code, form in enumerate(forms)
        if form and form.decoration and form.decoration.is_doubtful(None in found, factors[form.decoration])
    ]
    return Parsed(
        finite(values),
        mark if matters else None,
        guessed,
        strays=np.flatnonzero(is_stray[codes]),
        units=units,
        is_decorated=is_decorated,
        doubtful_row=int(np.argmax(codes == doubtful[0])) if doubtful else None,
    )


def _cut_out(cells: Cells, codes: Codes, stencils: list[str]) -> Iterator[pa.Array]:
    """For each chunk, the values of the bytes that the cells' stencils keep."""
    lengths = np.array([stencil.count("1") for stencil in stencils], np.int32)
    patterns, start = from_texts(stencils).chunk(0), 0
    for chunk in cells.chunks:
        mine = codes[start : start + len(chunk)]
        start += len(chunk)
        keep = np.frombuffer(bytes_of(patterns.take(from_numpy(mine))), np.uint8) == ord("1")
        data = np.frombuffer(bytes_of(chunk).translate(_COMMA_TO_POINT), np.uint8)[keep]
        yield from_bytes(data, lengths[mine]).cast(pa.float64())


def _shapes(chunk: pa.Array) -> pa.Array:
    """Digits become nines, but for a zero that leads: 0,435 is a decimal, where 9,435 may be thousands."""
    offsets, data = offsets_of(chunk), bytes_of(chunk)
    shaped = np.frombuffer(bytearray(data.translate(_NINES)), np.uint8)
    leads = np.ones(len(data) + 1, np.bool_)
    leads[1:] = shaped != ord("9")
    leads[offsets - offsets[0]] = True
    shaped -= (leads[:-1] & (np.frombuffer(data, np.uint8) == ord("0"))).view(np.uint8) * np.uint8(9)
    return _rebuilt(chunk, shaped.data)


def _rebuilt(chunk: pa.Array, data: bytes | memoryview) -> pa.Array:
    """Cells as long as the chunk's, of other bytes."""
    offsets = offsets_of(chunk)
    filled = chunk.is_valid().buffers()[1] if chunk.null_count else None
    return pa.StringArray.from_buffers(len(chunk), pa.py_buffer(offsets - offsets[0]), pa.py_buffer(data), filled)


def _room_for(cells: Cells) -> Floats:
    """Short whole numbers would take several times the file's size as doubles, and are exact as singles."""
    is_short = len(cells) > 50_000 and all(
        np.diff(offsets_of(chunk)).max(initial=0) <= 7 and not any(map(bytes_of(chunk).__contains__, b".,eE"))
        for chunk in cells.chunks
    )
    return np.empty(len(cells), np.float32 if is_short else np.float64)


def finite(values: Floats) -> Floats:
    if len(values) and max(-float(np.fmin.reduce(values)), float(np.fmax.reduce(values))) > LARGEST:
        return np.where(np.abs(values) > np.float64(LARGEST), np.nan, values)
    return values
