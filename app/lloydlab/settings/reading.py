"""What a caller can say about how a file is read."""

from dataclasses import dataclass
from typing import Literal, get_args

from lloydlab.errors import BadInput
from lloydlab.settings.fields import EVERY_COLUMN, Checked, setting

Mark = Literal[".", ","]
GivenKind = Literal["number", "date", "category", "vector", "id", "text"]


@dataclass(frozen=True)
class ReadOptions(Checked):
    """Overrides of what reading would find out by itself. None means: find out."""

    separator: str | None = setting(
        None,
        "One character, or 'tab'. A space stands for any run of spaces, and nothing for a file of one column.",
        label="Separator",
        labels={",": "Comma", ";": "Semicolon", "\t": "Tab", " ": "Spaces", "|": "Bar", "": "None: one column"},
        metavar="CHARACTER",
    )
    encoding: str | None = setting(None, "Such as utf-8 or cp1252.", label="Encoding", metavar="NAME")
    decimal: Mark | None = setting(
        None, "The decimal mark.", label="Decimal mark", labels={".": "Point: 1,234.5", ",": "Comma: 1.234,5"}
    )
    header_row: int | None = setting(
        None, "The line with the column names, from 1; 0 for none.", label="Header line (0 for none)", ge=0, le=10_000
    )
    transpose: bool = setting(False, "Swap rows and columns.", label="Swap rows and columns")
    sheet: str | None = setting(None, "The sheet of a workbook.", label="Sheet of a workbook", metavar="NAME")
    day_first: bool | None = setting(
        None,
        "Whether 01/02/2024 is in February.",
        label="01/02/2024 is in",
        labels={"true": "February", "false": "January"},
        flags=("--day-first/--month-first",),
    )
    keep_lines: list[int] = setting(
        [], "Lines that are rows, whatever they look like.", label="Put lines back", kind="numbers", metavar="3,7"
    )
    skip_lines: list[int] = setting([], "Lines to leave out.", label="Leave lines out", kind="numbers", metavar="3,7")
    kinds: dict[str, GivenKind] = setting(
        {},
        "What a column holds: number, date, category, vector, id or text.",
        label="Kind",
        choices=list(get_args(GivenKind)),
        flags=("--kind",),
        metavar="COLUMN=KIND",
    )
    missing: dict[str, list[str | float]] = setting(
        {},
        "A column's codes for missing, in place of those that are found. The column * stands for all the others.",
        label="Codes for missing",
        kind="lists",
        metavar="[COLUMN=]A,B",
    )
    orders: dict[str, list[str]] = setting(
        {},
        "A category's levels, lowest first. They then count as 1, 2, 3 and so on.",
        label="Order, lowest first",
        kind="lists",
        flags=("--order",),
        metavar="COLUMN=A,B",
    )

    def __post_init__(self) -> None:
        super().__post_init__()
        separator = "\t" if self.separator in ("tab", "\\t") else self.separator
        if separator and (len(separator) > 1 or not separator.isascii() or separator in '"\r\n\0'):
            raise BadInput(f"The separator is {separator!r}. Give one plain character, such as a comma or a tab.")
        object.__setattr__(self, "separator", separator)
        missing = {
            column: [code.strip() if isinstance(code, str) else f"{code:.15g}" for code in codes]
            for column, codes in self.missing.items()
        }
        object.__setattr__(self, "missing", missing)
        for line in {*self.keep_lines, *self.skip_lines}:
            if not 0 < line < 2**31:
                raise BadInput(f"There is no line {line}. Lines count from 1.")
        if both := set(self.keep_lines) & set(self.skip_lines):
            raise BadInput(f"Line {min(both)} is both put back and left out. Choose one.")
        for column, levels in self.orders.items():
            if len({level.strip().casefold() for level in levels}) < len(levels):
                raise BadInput(f"The order of “{column[:60]}” names a level twice. Name each once.")

    def codes_for_missing(self, column: str) -> list[str] | None:
        """None where they are to be found out."""
        codes = self.missing.get(column, self.missing.get(EVERY_COLUMN))
        return None if codes is None else list(map(str, codes))
