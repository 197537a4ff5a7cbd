"""Whether a column of numbers measures something, or only names, counts or dates its rows."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import Literal

import numpy as np
import pyarrow.compute as pc

from lloydlab.tables.cells import Cells, Floats, bytes_of, is_text
from lloydlab.tables.parse.dates import WITH_HOURS, WITHOUT_HOURS, unix_ticks

_N_SAMPLED = 5000
_MIN_EXPECTED_TIES = 25
"""Measurements would tie this often in so narrow a range, so values that never do were handed out one by one."""
_MIN_LETTERED, _LETTERED_SHARE = 3, 0.01
_CODE = re.compile(
    r"^(id|uid)\b|\b(id|uid|uuid|sku|isbn|ean|upc|gtin|ssn|pin|plz|cep|fips|iso|naics|ncid|key|(?<!of )code)( \d+)?$"
    r"|\b(zip|zipcode|postcode|postal|postleitzahl|identifier)\b|^(código|codigo|code|cod) |\b(iso|fips) \w+$"
    r"|\b(tel|(tele|cell)?phone|telefon|teléfono|téléphone|fax)( \d)?$|\blast ?(4|four)\b|\bcard digits$"
    r"|\w(?<!bar)(?<!en)(?<!de)code$|barcode$|nummer$"
)
_GLUED_ID = re.compile(
    r"(customer|cust|user|row|order|product|item|store|person|patient|subject|subj|student|school|sch|dist|case"
    r"|choice|firm|house|hh|team|game|player|movie|session|geo|\b[psr])id$"
)
_NUMBER = r"(no|nr|num|number|numero|número|#)"
_NUMBERED = re.compile(
    r"\b(invoice|order|customer|kunden|account|serial|ticket|client|member|student|(tele)?phone|mobile|row|case|item"
    r"|employee|transaction|store|card|receipt|reference|ref|policy|part|product|patient|subject|sample|record|doc"
    rf"|batch|lot|id|room|roll|bib|line|tracking|contact|registration) ?{_NUMBER}$"
)
_ENDS_IN_NUMBER = re.compile(rf"\w ?{_NUMBER}$|^(n[oº°r]|numero|número|numéro) ")
_LONG_CODE = re.compile(r"phone|mobile|\bcell\b|handy|contact|account|acct|card|konto")
_INDEX = re.compile(r"|index|idx|row|no|nr|obs|s no|sr no|#")
_SAVED_INDEX = re.compile(r"unnamed \d+|index level \d+|row ?names?")
_UNIT_OF_STUDY = re.compile(
    r"subject|participant|patient|respondent|person|customer|user|firm|company|store|school|family|household|site"
    r"|state|county|country|district|block|batch|lot|stratum|worker|animal|plot"
)
_GROUPS = (
    r"class|label|cluster|group|segment|category|type|region|channel|species|gender|sex|race|ethnicity|variety"
    r"|cultivar|treatment|trt|status|klasse|gruppe|classe|clase"
)
_ANSWERS = r"target|outcome|diagnosis|churn|churned|survived|truth|y true"
_AMOUNT = re.compile(
    r"revenue|sales|income|salar|wage|price|cost|amount|value|total|gdp|gnp|\bcap\b|capital|asset|debt|budget|profit"
    r"|turnover|spend|balance|worth|gross|pop|volume|count\b|views|bytes|size|area|weight|mass|distance|usd|eur\b"
    r"|umsatz|betrag|preis|ventas|ingresos|importe|montant|chiffre|[$€£]"
)
_TIME = re.compile(r"time|date|epoch|unix|\b(ts|at|dt|utc|created|updated|modified)\b|zeit")
_DURATION = re.compile(r"dur|elapsed|pace|lap|split|length|finish|chip|net|gun|moving|total|wait|spent|dauer|result")
_YEAR = re.compile(r"((fiscal|calendar|survey) )?(year|yr|jahr|año|année|ano|season|cycle)")
_PART_OF_DATE = re.compile(r"month|quarter|weekday|(day|date) of (the )?(week|month)")


def words_of(header: str) -> str:
    """CustomerID and customer_id both become "customer id". What is in brackets is dropped."""
    name = re.sub(r"(?<=[a-z])(?=[A-Z])|(?<=\S) ?\(.*\)", " ", header[-200:])
    return " ".join(re.findall(r"[^\W_]+|[#$€£]", name)).lower()


@dataclass(frozen=True)
class Evidence:
    """What the rules look at. Whatever takes a pass over the values is worked out only if a rule asks."""

    header: str | None
    """None in a table without a header."""
    is_first: bool
    cells: Cells
    values: Floats
    low: float
    high: float
    units: frozenset[str]

    @cached_property
    def words(self) -> str:
        return words_of(self.header or "")

    @cached_property
    def sample(self) -> Floats:
        first = self.values[:_N_SAMPLED]
        return first[~np.isnan(first)].astype(np.float64)

    @cached_property
    def n_distinct(self) -> int:
        return len(np.unique(self.sample))

    @cached_property
    def is_ascending(self) -> bool:
        return len(self.sample) > 2 and bool((np.diff(self.sample) > 0).all())

    @cached_property
    def n_digits(self) -> int:
        """Of every value; 0 where they differ in length."""
        n_digits = len(f"{self.low:.0f}")
        return n_digits if self.low >= 0 and n_digits == len(f"{self.high:.0f}") else 0

    @property
    def may_be_code(self) -> bool:
        """A doubtful guess gives way to a name such as "Revenue"."""
        return self.low >= 0 and not _AMOUNT.search(self.words)


@dataclass(frozen=True)
class Role:
    applies: Callable[[Evidence], object]
    kind: Literal["id", "category", "date", "number"]
    reason: str
    is_doubtful: bool = False


def _has_leading_zeros(column: Evidence) -> bool:
    """Whether even the shortest cell is longer than the smallest value needs, and zeros make up the difference."""
    cells = column.cells
    if not is_text(cells) or column.low < 0:
        return False
    n_bytes, n_filled = sum(len(bytes_of(chunk)) for chunk in cells.chunks), len(cells) - cells.null_count
    n_needed = len(f"{column.low:.0f}")
    if n_bytes < (n_needed + 1) * n_filled or pc.min(pc.binary_length(cells)).as_py() <= n_needed:
        return False
    return bool(pc.any(pc.match_substring_regex(cells, r"^\s*('?0\d+|\+\d{9,})\s*$")).as_py())


def _counts_the_rows(column: Evidence) -> bool:
    n_rows = len(column.values)
    if column.is_first and column.low in (0, 1) and _INDEX.fullmatch(column.words) and column.is_ascending:
        return True
    is_long = n_rows >= (10 if column.is_first else 50)
    return is_long and column.high - column.low == n_rows - 1 and column.is_ascending


def _is_saved_index(column: Evidence) -> bool:
    is_nameless = column.header is not None and column.is_first and column.words in ("", "index", "idx")
    return (is_nameless and column.low >= 0) or bool(_SAVED_INDEX.fullmatch(column.words))


def _is_unix_time(column: Evidence) -> bool:
    """In range, and either in order on whole minutes or named as a time."""
    if not (ticks := unix_ticks(column.low, column.high)):
        return False
    is_on_the_minute = column.is_ascending and not (column.sample % (60 * ticks)).any()
    return is_on_the_minute or bool(_TIME.search(column.words))


def _is_named_as_code(column: Evidence) -> bool:
    return any(pattern.search(column.words) for pattern in (_CODE, _GLUED_ID, _NUMBERED))


def _is_unit_of_study(column: Evidence) -> bool:
    """Schools are numbered from 1, or have long numbers. Years of school are neither."""
    return bool(_UNIT_OF_STUDY.fullmatch(column.words)) and (column.low == 1 or column.n_digits >= 3)


def _is_numbered(column: Evidence) -> bool:
    """ "Loan number" may be a code or a count, but counts are small, or vary in length and repeat."""
    if not _ENDS_IN_NUMBER.search(column.words) or not column.may_be_code:
        return False
    return column.n_digits >= 4 or column.n_distinct == len(column.sample) >= 20


def _is_long_and_of_one_length(column: Evidence) -> bool:
    """Amounts of seven digits or more would not share their first ones, and from ten on would differ in length."""
    is_suspect = column.high < 1.05 * column.low or bool(_LONG_CODE.search(column.words))
    is_long = column.n_digits >= (7 if is_suspect else 10)
    return is_long and len(column.sample) >= 10 and column.may_be_code and bool((column.sample % 10).any())


def _ascends_in_first_column(column: Evidence) -> bool:
    is_like_a_key = column.is_first and column.n_digits >= 4 and len(column.sample) >= 20
    return is_like_a_key and column.header is not None and column.may_be_code and column.is_ascending


def _never_ties(column: Evidence) -> bool:
    n = min(len(column.values), _N_SAMPLED)
    is_crowded = n - 1 <= column.high - column.low < n * n / (2 * _MIN_EXPECTED_TIES)
    is_rank = column.low == 1 and column.high == len(column.values) and not column.is_first
    return is_crowded and not is_rank and column.header is not None and column.may_be_code and column.n_distinct == n


def _numbers_blocks_of_rows(column: Evidence) -> bool:
    """1, 1, 1, 2, 2, 2 and so on: the subjects of a study with repeated measures."""
    if column.low != 1 or column.high < 5 or len(column.values) % column.high or column.values[0] != 1:
        return False
    blocks = column.values.reshape(int(column.high), -1)
    is_blocked = blocks.shape[1] > 1 and (blocks == np.arange(1, len(blocks) + 1)[:, None]).all()
    return bool(is_blocked) and column.header is not None and column.may_be_code


def _has_lettered_codes(column: Evidence) -> bool:
    """Tickets such as 113803 beside PC 17599. One slip of the hand proves nothing, nor does a repeated word."""
    is_unread = np.isnan(column.values[:_N_SAMPLED])
    if not is_text(column.cells) or not column.may_be_code or not is_unread.any():
        return False
    unread = column.cells.slice(0, _N_SAMPLED).filter(is_unread).unique()
    codes = unread.filter(pc.match_substring_regex(unread, r"^\s*\pL.*\d{3}\s*$"))
    return len(codes) >= max(_MIN_LETTERED, _LETTERED_SHARE * len(is_unread))


def _is_year(column: Evidence) -> bool:
    """1987 or 87. Small numbers count years of school or of a study."""
    is_in_range = 1500 <= column.low <= column.high <= 2200 or 50 <= column.low <= column.high <= 99
    return is_in_range and bool(_YEAR.fullmatch(column.words))


def _has_few_levels(column: Evidence) -> bool:
    return column.low >= -1 and column.high <= 100 and 2 * column.n_distinct <= len(column.sample)


def _is_named_as_groups(column: Evidence) -> bool:
    """Beside other words the name proves less, so the values must not run from none to many as counts do."""
    if not re.search(rf"\b({_GROUPS})$", column.words) or not _has_few_levels(column):
        return False
    return " " not in column.words or column.low != 0 or column.high <= 3


def _is_known_answer(column: Evidence) -> bool:
    is_named = re.fullmatch(rf"({_ANSWERS})( (variable|value))?", column.words)
    return bool(is_named) and _has_few_levels(column) and column.high - column.low < 2 * column.n_distinct


def _is_time_of_day(column: Evidence) -> bool:
    hours = column.high / (3600 if WITH_HOURS in column.units else 60)
    return 7 <= hours < 24 and not _DURATION.search(column.words)


_CODE_REASON = "Its name says that it is an ID or a code, not a measurement."
# The first that applies decides. Those that the values prove come first, and the doubtful ones last.
_ROLES_OF_WHOLE_NUMBERS = (
    Role(_has_leading_zeros, "id", "Its leading zeros or plus sign mark it as a code, not a measurement."),
    Role(_counts_the_rows, "id", "It numbers the rows."),
    Role(_is_saved_index, "id", "It is a saved index."),
    Role(_is_named_as_code, "id", _CODE_REASON),
    Role(_is_unix_time, "date", "A Unix time."),
    Role(_is_known_answer, "category", "Its name says that it is the known answer."),
    Role(_is_named_as_groups, "category", "Its name says that its numbers stand for groups."),
    Role(_is_year, "number", "A calendar year, which says when a row was recorded."),
    Role(
        lambda column: _PART_OF_DATE.fullmatch(column.words) and column.low >= 1 and column.high <= 31,
        "number",
        "Part of a date, which says when a row was recorded.",
    ),
    Role(_has_lettered_codes, "id", "Many of its numbers have letters in front: they look like IDs.", True),
    Role(_is_unit_of_study, "id", _CODE_REASON, True),
    Role(_is_numbered, "id", _CODE_REASON, True),
    Role(_is_long_and_of_one_length, "id", "Long numbers of one length: they look like IDs.", True),
    Role(_ascends_in_first_column, "id", "Ascending numbers of one length: they look like IDs.", True),
    Role(_never_ties, "id", "No two are the same in a narrow range: they look like IDs.", True),
    Role(_numbers_blocks_of_rows, "id", "It numbers blocks of rows.", True),
)
_ROLES_OF_DURATIONS = (Role(_is_time_of_day, "number", "It looks like a time of day, not a duration.", True),)


def role_of(column: Evidence, is_whole: bool) -> Role | None:
    """None for a measurement. Fractions, currencies and units are proof of one."""
    if column.units & {WITH_HOURS, WITHOUT_HOURS}:
        return next((role for role in _ROLES_OF_DURATIONS if role.applies(column)), None)
    if not is_whole or any(column.units):
        return None
    return next((role for role in _ROLES_OF_WHOLE_NUMBERS if role.applies(column)), None)
