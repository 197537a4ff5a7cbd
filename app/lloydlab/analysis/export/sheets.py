"""The workbook's sheets after the rows: the segments, the profile and the method."""

from collections.abc import Iterator

from lloydlab.analysis.clustering import Clustering
from lloydlab.analysis.explain.flags import as_flag, yes_level
from lloydlab.analysis.explain.profile import ColumnProfile, Typical, column_profiles, ranking
from lloydlab.analysis.explain.summaries import summaries
from lloydlab.analysis.export import method
from lloydlab.analysis.export.command import command, promise
from lloydlab.analysis.export.context import Context
from lloydlab.analysis.export.xlsx import Cell, Day, Share, Sheet, rows_xlsx

MAX_PROFILE_CELLS = 100_000


def workbook(clustering: Clustering, context: Context) -> Iterator[bytes]:
    sheets = [_segments(clustering, context), _profile(clustering), _method(clustering, context)]
    return rows_xlsx(clustering.labelled, sheets)


def _segments(clustering: Clustering, context: Context) -> Sheet:
    header = ["Cluster", "Name", "What sets it apart", "Rows", "Share"]
    rows: list[list[Cell]] = [
        [each.cluster + 1, name, each.line, each.size, Share(each.share)]
        for each, name in zip(summaries(clustering), clustering.names, strict=True)
    ]
    if found := context.outcome_of(clustering):
        header += found.header
        for row, each in zip(rows, found.clusters, strict=True):
            if found.kind == "category":
                row += list(map(Share, (each.shares or {}).values()))[: len(found.header)]
                continue
            mean = each.mean and {"rate": Share, "date": Day}.get(found.kind, float)(each.mean)
            row += [mean, each.total, each.share_of_total and Share(each.share_of_total)][: len(found.header)]
    return Sheet("Segments", header, rows)


def _profile(clustering: Clustering) -> Sheet:
    rows: list[list[Cell]] = []
    for column in column_profiles(clustering, ranking(clustering)[: MAX_PROFILE_CELLS // clustering.k]):
        about: list[Cell] = [column.name, "yes" if column.is_feature else "no", Share(column.separation)]
        cells = [column.overall, *column.clusters]
        rows += [
            [*about, title, *(_value(cell, field, kind) for cell in cells)]
            for title, field, kind in _statistics(clustering, column)
        ]
    return Sheet("Profile", ["Column", "Clustered on", "Separation", "Statistic", "All rows", *clustering.names], rows)


def _statistics(clustering: Clustering, column: ColumnProfile) -> list[tuple[str, str, type]]:
    """Each one's title, its field of `Typical`, and its type of cell."""
    if yes_level(clustering.table.column(column.name)):
        return [("share of yes", "share", Share)]
    if column.kind == "category":
        return [("commonest", "level", str), ("its share", "share", Share)]
    if as_flag(clustering.table, column.name) is not None:
        return [("share of yes", "mean", Share)]
    return [(name, name, Day if column.kind == "date" else float) for name in ("mean", "median")]


def _value(cell: Typical, field: str, kind: type) -> Cell:
    value: Cell = getattr(cell, field)
    return None if value is None else kind(value)


def _method(clustering: Clustering, context: Context) -> Sheet:
    paragraph = method.paragraph(clustering, None, None)
    facts = [("File", context.title), ("In short", paragraph), *method.facts(clustering)]
    facts += [(promise(clustering), command(clustering, context.file_name, context.read))] if context.file_name else []
    facts += [("Reference", reference) for reference in method.references(paragraph)]
    return Sheet("Method", ["Step", "What was done"], [list(fact) for fact in facts])
