"""Worded answers that have an order, such as "disagree" to "agree"."""

import re
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import lru_cache
from unicodedata import normalize

import numpy as np

from lloydlab.tables.cells import Cells, is_missing, levels_of
from lloydlab.tables.parse.numbers import Parsed, by_level

MAX_LEVELS = 12
_MIN_LEVELS, _RARE_SHARE = 3, 0.01
_UN = "(?:un|dis|in|not )"
# Each scale's steps, lowest first. An underscore is any word, so long as it is the same in every answer.
_SCALES = [
    [re.compile(step.replace("_", "(?P<stem>[a-z]+)")) for step in scale.split("; ")]
    for scale in (
        "never; almost never|very rarely; rarely|seldom; occasionally|once in a while; sometimes; about half the time; "
        "often|frequently; very often|very frequently|usually|most of the time; almost always; always|all the time",
        "never; yearly|annually; less than monthly|a few times a year; monthly|once a month; a few times a month; "
        "weekly|once a week; (?:a few|several) times a week; daily|every day|once a day; several times a day",
        "terrible|very poor|very bad; poor|bad; below average; fair|okay|ok; average|neutral; above average; good; "
        "very good|great; excellent; outstanding",
        "none; very low; low; medium|moderate|middle|average; high; very high",
        "not at all|none at all; not much|very little; a little|slightly; some|somewhat; moderately|a moderate amount; "
        "quite a bit|very; a lot|very much; a great deal|extremely",
        "much worse; (?:somewhat )?worse; (?:about )?the same|no change; (?:somewhat )?better; much better",
        "nie; selten; manchmal|gelegentlich; oft|häufig; sehr oft; immer",
        "stimme (?:überhaupt|gar) nicht zu; stimme nicht zu; stimme eher nicht zu; neutral|teils.teils|weder noch; "
        "stimme eher zu; stimme zu; stimme (?:voll|voll und ganz|völlig) zu",
        "jamais; rarement; parfois; souvent; toujours",
        "pas du tout d'accord; pas d'accord; plutôt pas d'accord; neutre|ni .+; plutôt d'accord; d'accord; "
        "tout à fait d'accord",
        "nunca; casi nunca|rara vez; a veces; a menudo; casi siempre; siempre",
        "(?:totalmente|muy) en desacuerdo; en desacuerdo; neutral|ni .+; de acuerdo; (?:totalmente|muy) de acuerdo",
        f"(?:extremely|completely|totally) {_UN}_; (?:strongly|very) {_UN}_; {_UN}_ strongly; not at all _; "
        f"not _ at all; {_UN}_; (?:mostly|moderately|fairly) {_UN}_; (?:somewhat|tend to|rather) {_UN}_; "
        f"not (?:very|so|too) _; (?:slightly|a little) {_UN}_; neutral|undecided|neither .+; (?:slightly|a little) _; "
        "(?:somewhat|tend to|rather) _; (?:mostly|moderately|fairly|quite) _; _; _ strongly; (?:strongly|very) _; "
        "(?:extremely|completely|totally) _",
    )
]
_NO_ANSWER = re.compile(
    r"(i )?(do not|don't) know.*|not sure|unsure|no (opinion|answer)|not applicable|prefer not .*|refused|.*\(n/a\)"
)


def _plain(level: str) -> str:
    return " ".join(normalize("NFKC", level).casefold().replace("’", "'").split()).rstrip(".") or level


def usual_orders(columns: Mapping[int, Mapping[str, int]]) -> dict[int, list[str]]:
    """The order of each column whose levels, given with their counts, are the steps of a usual scale.

    Questions on one scale share an order, so that an answer counts the same where nobody chose some other one.
    """
    steps: dict[tuple[int, str], dict[str, tuple[int, str]]] = defaultdict(dict)
    scale_of = {}
    for index, levels in columns.items():
        if found := _scale_of(frozenset(levels)):
            scale_of[index] = found[0]
            steps[found[0]] |= {_plain(level): (step, level) for level, step in found[1].items()}
    orders = {key: [level for _, level in sorted(found.values())] for key, found in steps.items()}
    orders = {key: order for key, order in orders.items() if len(order) >= _MIN_LEVELS}
    for index in columns.keys() - scale_of.keys():  # A few odd answers must not cost a survey one of its questions.
        n_rows = sum(columns[index].values())
        answers = {_plain(level): n for level, n in columns[index].items() if not _is_no_answer(level)}
        for key in orders:
            odd = [n for level, n in answers.items() if level not in steps[key]]
            if max(odd, default=0) <= max(2, _RARE_SHARE * n_rows) and 2 * (sum(answers.values()) - sum(odd)) > n_rows:
                scale_of[index] = key
    return {index: orders[key] for index, key in scale_of.items() if key in orders}


@lru_cache(maxsize=256)  # Thousands of columns may have the same levels.
def _scale_of(levels: frozenset[str]) -> tuple[tuple[int, str], dict[str, int]] | None:
    """The first scale that has every answer, with the word that they share; and each answer's step."""
    answers = sorted(level for level in levels if _plain(level) == "none" or not _is_no_answer(level))
    for number, scale in enumerate(_SCALES if len(answers) > 1 else []):
        if found := _steps_of(answers, scale):
            return (number, found[1]), dict(zip(answers, found[0], strict=True))
    return None


def _is_no_answer(level: str) -> bool:
    return is_missing(level) or bool(_NO_ANSWER.fullmatch(_plain(level)))


def _steps_of(answers: list[str], scale: list[re.Pattern[str]]) -> tuple[list[int], str] | None:
    """Each answer's step, and the word that they share."""
    fits = []
    for answer in answers:
        matches = [(step, match) for step, pattern in enumerate(scale) if (match := pattern.fullmatch(_plain(answer)))]
        if not matches:
            return None
        fits.append({match.groupdict().get("stem", ""): step for step, match in reversed(matches)})
    for stem in sorted({stem for fit in fits for stem in fit}, key=len):
        if all(stem in fit or "" in fit for fit in fits):
            return [fit.get("", fit.get(stem, 0)) for fit in fits], stem
    return None


def parse_ranks(cells: Cells, order: Sequence[str]) -> Parsed:
    """Each cell's place in the order, from 1. Case and spacing make no difference."""
    codes, levels = levels_of(cells)
    ranks = {_plain(level): rank for rank, level in enumerate(order, 1)}
    values = np.array([ranks.get(_plain(level), np.nan) for level in levels.to_pylist()], np.float64)
    return replace(by_level(values, codes, levels), order=list(order))
