"""What each cluster is worth: the rate, total and share of any one column."""

import re
from dataclasses import dataclass, replace
from typing import Literal

import numpy as np

from lloydlab.analysis.clustering import Clustering
from lloydlab.analysis.explain.flags import as_flag
from lloydlab.analysis.explain.levels import level_counts
from lloydlab.errors import BadInput
from lloydlab.formatting import number, percent
from lloydlab.tables import Column
from lloydlab.tables.cells import Floats
from lloydlab.tables.parse.roles import words_of
from lloydlab.tables.prepare.repeats import row_noun
from lloydlab.tabular import Lines, Tabular

MAX_LEVELS, N_SHOWN = 40, 6
_NO_AMOUNT = re.compile(r"\b(age|years?|birth|born|since|recency|tenure|rate|ratio|share|percent|score|mean|avg|per)\b")
"""A total of such a column means nothing, so its line gives the mean."""


@dataclass(frozen=True)
class Worth:
    """The column in one cluster, or in all. Blanks are ignored."""

    size: int
    n_values: int
    mean: float | None = None
    """Of a yes/no column, the rate. Dates are days since 1970."""
    total: float | None = None
    share_of_total: float | None = None
    """None where a cluster's total is below 0, or all are 0."""
    shares: dict[str, float] | None = None
    """Of each level: the 40 commonest, then "(other)"."""
    line: str = ""
    """Such as "23% of customers, 52% of spend"."""
    detail: str = ""


@dataclass(frozen=True)
class Outcome(Tabular):
    column: str
    kind: Literal["number", "rate", "date", "category"]
    overall: Worth
    clusters: list[Worth]
    caveat: str
    header: list[str]
    texts: list[list[str]]
    """Under the header, for each cluster and then for all of them."""

    def lines(self) -> Lines:
        names, every = [*map(self.name_of, range(len(self.clusters))), "All"], [*self.clusters, self.overall]
        rows = [
            [name, f"{each.size:,}", percent(each.size / self.overall.size), *texts]
            for name, each, texts in zip(names, every, self.texts, strict=True)
        ]
        return Lines(
            ["Cluster", ">Rows", ">Share", *(f">{header}" for header in self.header)],
            rows,
            [self.caveat] * bool(self.caveat),
        )


def outcome(clustering: Clustering, name: str) -> Outcome:
    """O(rows)."""
    table, column = clustering.table, clustering.table.column(name)
    if column.kind in ("vector", "empty"):
        raise BadInput(f"“{name}” has nothing to add up or count. Choose a column of numbers, or a category.")
    flag, sizes = as_flag(table, name), clustering.step.sizes
    every = [Worth(size, 0) for size in [*sizes.tolist(), int(sizes.sum())]]
    if flag is not None or column.mean is None or column.order:
        every = _with_shares(clustering, name, every)
    if flag is not None or column.mean is not None:
        every = _with_totals(clustering, table.numbers(name) if flag is None else flag, every, column.kind != "date")
    kind: Literal["number", "rate", "date", "category"] = "date" if column.kind == "date" else "number"
    kind = "rate" if flag is not None else "category" if column.mean is None or column.order else kind
    header, texts = _texts(column, kind, every)
    noun, n_rows = row_noun(table), every[-1].size
    for index, (each, own) in enumerate(zip(every, texts, strict=True)):
        worth, detail = _words(column, kind, each, own)
        every[index] = replace(each, line=f"{percent(each.size / n_rows)} of {noun}, {worth}", detail=detail)
    is_feature = name in clustering.recipe.names
    caveat = (
        f"“{name}” is one of the columns that were clustered, so some difference in it is to be expected." * is_feature
    )
    return Outcome(name, kind, every[-1], every[:-1], caveat, header, texts)


def _with_shares(clustering: Clustering, name: str, every: list[Worth]) -> list[Worth]:
    levels, counts = level_counts(clustering, name, MAX_LEVELS)
    return [
        replace(
            each, n_values=sum(own), shares={level: n / max(sum(own), 1) for level, n in zip(levels, own, strict=True)}
        )
        for each, own in zip(every, [*counts.tolist(), counts.sum(0).tolist()], strict=True)
    ]


def _with_totals(clustering: Clustering, values: Floats, every: list[Worth], adds_up: bool) -> list[Worth]:
    values, labels = clustering.of_kept(values), clustering.labels
    if (is_blank := np.isnan(values)).any():
        values, labels = values[~is_blank], labels[~is_blank]
    counts, totals = (np.bincount(labels, weights, clustering.k).tolist() for weights in (None, values))
    whole, found = sum(totals) if min(totals) >= 0 else 0, []
    for each, n, total in zip(every, [*counts, sum(counts)], [*totals, sum(totals)], strict=True):
        each = replace(each, n_values=n, mean=total / n if n else None)
        found.append(
            replace(each, total=total, share_of_total=total / whole if whole > 0 else None) if adds_up else each
        )
    return found


def _texts(column: Column, kind: str, every: list[Worth]) -> tuple[list[str], list[list[str]]]:
    name = column.name
    if kind == "category":
        levels = list(every[-1].shares or {})[:N_SHOWN]
        return [f"{name}: {level}" for level in levels], [[percent((e.shares or {})[n]) for n in levels] for e in every]
    if kind == "date":
        return [f"Mean {name}"], [[column.show(each.mean)] for each in every]
    means = [_percent(each.mean) if kind == "rate" else column.show(each.mean) for each in every]
    header = [f"{name} rate", f"With {name}"] if kind == "rate" else [f"Mean {name}", f"Total {name}"]
    rows = [[mean, number(each.total), _percent(each.share_of_total)] for mean, each in zip(means, every, strict=True)]
    return [*header, f"Share of {name}"], rows


def _words(column: Column, kind: str, worth: Worth, texts: list[str]) -> tuple[str, str]:
    """What follows a cluster's share of the rows, and a line more."""
    name = column.name
    if not worth.n_values:
        return f"no {name}", ""
    if kind == "category":
        first, *rest = (
            f"{percent(s)} {level}" for level, s in sorted((worth.shares or {}).items(), key=lambda p: -p[1])
        )
        return f"{name} {first}", ", ".join(rest[:2])
    if worth.share_of_total is None or (
        kind == "number" and (column.kind == "id" or _NO_AMOUNT.search(words_of(name)))
    ):
        return f"mean {name} {texts[0]}", ""
    if kind == "rate":
        return f"{name} rate {texts[0]}", f"{texts[2]} of all {name}: {texts[1]}"
    return f"{texts[2]} of {name}", f"mean {texts[0]}, total {texts[1]}"


def _percent(share: float | None) -> str:
    return "–" if share is None else percent(share)
