"""What a caller can say about how a file is read."""

from dataclasses import dataclass
from typing import Literal

from lloydlab.errors import BadInput
from lloydlab.settings.fields import Checked, setting

Mark = Literal[".", ","]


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

    def __post_init__(self) -> None:
        super().__post_init__()
        separator = "\t" if self.separator in ("tab", "\\t") else self.separator
        if separator and (len(separator) > 1 or not separator.isascii() or separator in '"\r\n\0'):
            raise BadInput(f"The separator is {separator!r}. Give one plain character, such as a comma or a tab.")
        object.__setattr__(self, "separator", separator)
