"""Whether a table has several rows for each customer or the like, and so might be rolled up."""

import re
from dataclasses import dataclass

import numpy as np
import pyarrow.compute as pc

from lloydlab.tables.parse.roles import words_of
from lloydlab.tables.prepare.groups import key_codes
from lloydlab.tables.table import Table

MIN_VALUES, MAX_SHARE, N_SAMPLED = 10, 0.9, 50_000
_NUMBER = r"(id|uid|uuid|key|no|nr|num|number|nummer|code|name|email|#)"
_PERSON = re.compile(
    r"(\w+ )?(?P<who>customer|cust|client|user|member|account|patient|subject|participant|student|person|donor"
    rf"|buyer|visitor|household|employee|player|card|kunden?|cliente)( ?{_NUMBER})?|e ?mail( address)?"
)
_PLURALS = {"person": "people"} | dict.fromkeys(["cust", "kunde", "kunden", "cliente"], "customers")
_ANY_ID = re.compile(r"(.* )?(id|uid|uuid)")


@dataclass(frozen=True)
class Repeats:
    column: str
    n_values: int


def repeats(table: Table) -> Repeats | None:
    """The column that names people, if it repeats. Failing that, an ID that does, where no other names each row."""
    words = {c.name: words_of(c.name) for c in table.summary.columns if c.kind in ("id", "category", "text")}
    people = [name for name, own in words.items() if _PERSON.fullmatch(own)]
    names = people or [name for name, own in words.items() if _ANY_ID.fullmatch(own)]
    found = [] if table.summary.rollup else [_repeats(table, name) for name in names[:4]]
    return found[0] if found and all(found) else None


def row_noun(table: Table) -> str:
    """The plural, such as "customers", where a column has a name for each of them, and otherwise "rows"."""
    rollup = table.summary.rollup
    names = [rollup.key.name] if rollup else [c.name for c in table.summary.columns if c.kind in ("id", "text")][:4]
    found = next(filter(None, (_PERSON.fullmatch(words_of(name)) for name in names)), None)
    if not found or not found["who"] or repeats(table):
        return "rows"
    return _PLURALS.get(found["who"], f"{found['who']}s")


def _repeats(table: Table, name: str) -> Repeats | None:
    first = table.cells(name).slice(0, N_SAMPLED).drop_null()
    if pc.count_distinct(first).as_py() == len(first):
        return None
    codes = key_codes(table, name)[0]
    counts = np.bincount(codes[codes >= 0])
    n_values = int(np.count_nonzero(counts))
    return Repeats(name, n_values) if MIN_VALUES <= n_values <= MAX_SHARE * counts.sum() else None
