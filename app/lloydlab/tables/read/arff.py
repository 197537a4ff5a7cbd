"""Weka's ARFF, to a grid of cells.

The rows are split as any delimited text is. `scipy.io.arff` refuses string attributes and text beyond ASCII, and does
not keep cells as they were typed.
"""

import re

from lloydlab.errors import BadInput
from lloydlab.settings.reading import ReadOptions
from lloydlab.tables.metadata import Reading
from lloydlab.tables.read.delimited import read_body
from lloydlab.tables.read.encoding import Text
from lloydlab.tables.read.grid import Grid
from lloydlab.tables.read.limits import Limits

_MAX_LINE, _MAX_HEADER_LINES = 1 << 20, 1_000_000
_ATTRIBUTE = re.compile(r"""(?i)\s*@attribute\s+(?:'([^']*)'|"([^"]*)"|([^\s{]+))\s*(\{|relational)?""")
_NOT_CSV = re.compile(r"""(?m)(?:^|(?<=,))(?: *'((?:[^'\\\r\n]|\\.)*)' *| *"((?:[^"\\\r\n]|\\.)*)" *| +)|^%.*""")


def is_arff(text: Text) -> bool:
    lines = (line.strip() for line in text.open().read(1 << 16).splitlines())
    return next((line for line in lines if line and line[0] != "%"), "").lower().startswith("@relation")


def read_arff(text: Text, options: ReadOptions, limits: Limits) -> Grid:
    file, attributes, n_lines = text.open(), list[re.Match[str]](), 1
    while (line := file.readline(_MAX_LINE)) and not line.strip().lower().startswith("@data"):
        attributes += filter(None, [_ATTRIBUTE.match(line)])
        limits.check_columns(len(attributes))
        if (n_lines := n_lines + 1) > _MAX_HEADER_LINES:
            break
    if not attributes or not line.strip().lower().startswith("@data"):
        raise BadInput("The ARFF file lacks its @ATTRIBUTE lines or its @DATA line. Save it again.")
    if re.search(r"(?m)^ *\{", file.read(1 << 16)) or any(each[4] not in (None, "{") for each in attributes):
        raise BadInput("The ARFF file is sparse or relational. Save it with a value for each attribute in each row.")
    names = [each[1] or each[2] or each[3] or "" for each in attributes]
    grid = Grid(Reading("arff", separator=",", encoding=text.encoding), names, options)
    grid.categories = {index for index, each in enumerate(attributes) if each[4]}
    rows = text.rewritten(lambda piece: _NOT_CSV.sub(_as_csv, piece))
    read_body(grid, rows, ",", set(range(1, n_lines + 1)), len(names), limits)
    return grid


def _as_csv(found: re.Match[str]) -> str:
    """A quoted cell in double quotes, and nothing for padding or a comment."""
    cell = re.sub(r"\\(.)", r"\1", found[1] or found[2] or "").replace('"', '""')
    return cell and f'"{cell}"'
