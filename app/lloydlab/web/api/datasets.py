"""Datasets, samples and tokens."""

from dataclasses import dataclass

from flask import Response

from lloydlab.analysis.explain.notes import rollup_in_words
from lloydlab.settings.fields import Checked
from lloydlab.settings.shaping import RollupSettings
from lloydlab.tables import Column, ReadOptions, Summary
from lloydlab.tables.prepare.repeats import Repeats, repeats
from lloydlab.web.guards import credential, owner, store
from lloydlab.web.routing import Name, route
from lloydlab.web.uploads import uploaded
from lloydlab.workspace import datasets, limits, owners, samples
from lloydlab.workspace.datasets import Dataset

SVG = "image/svg+xml"


@dataclass(frozen=True, kw_only=True)
class DescribedDataset(Summary, Dataset):
    captions: list[str]
    """For each column, a line on what it holds."""
    repeats: Repeats | None
    """An ID that several rows share, by which the table could be rolled up."""
    rollup_line: str | None


@dataclass(frozen=True)
class ListedDataset(Dataset):
    visited_at: float
    """When one of its sessions was last open."""


@dataclass(frozen=True)
class Revoking(Checked):
    token: str | None = None
    """Only this one."""


@dataclass(frozen=True)
class Renaming(Checked):
    name: Name


@dataclass(frozen=True)
class Replacing(Checked):
    replace: bool = False
    """Delete the first reading, unless it has several sessions, or one that is named or shared."""


@dataclass(frozen=True)
class Token:
    token: str


def described(dataset: Dataset) -> DescribedDataset:
    table = datasets.table(store(), dataset.id)
    summary = table.summary
    return DescribedDataset(
        **vars(dataset) | vars(summary),
        captions=[column.caption for column in summary.columns],
        repeats=store().cache.get((dataset.id, "repeats"), lambda: repeats(table)),
        rollup_line=rollup_in_words(summary.rollup, table.n_rows) if summary.rollup else None,
    )


@route("POST", "/datasets", 201)
def upload_dataset(form: ReadOptions) -> DescribedDataset:
    """Upload a table.

    The other fields override how it is read.
    """
    return described(datasets.add(store(), owner(), *uploaded(), form))


@route("GET", "/datasets")
def list_datasets() -> list[ListedDataset]:
    """Your datasets, the newest first."""
    visits = datasets.visits(store(), owner())
    return [ListedDataset(**vars(each), visited_at=visits.get(each.id, 0)) for each in datasets.owned(store(), owner())]


@route("GET", "/datasets/<id>")
def get_dataset(id: str) -> DescribedDataset:
    """A dataset, with its columns and how it was read."""
    return described(datasets.find(store(), id, owner()))


@route("PATCH", "/datasets/<id>")
def rename_dataset(id: str, body: Renaming) -> Dataset:
    """Rename a dataset."""
    datasets.rename(store(), datasets.find(store(), id, owner()).id, body.name)
    return datasets.find(store(), id, owner())


@route("DELETE", "/datasets/<id>", 204)
def delete_dataset(id: str) -> None:
    """Delete a dataset from the disk, with its sessions and jobs. Other readings of its file stay."""
    datasets.delete(store(), datasets.find(store(), id, owner()).id)


@route("POST", "/datasets/<id>/readings", 201)
def read_dataset_again(id: str, query: Replacing, body: ReadOptions) -> DescribedDataset:
    """Read a dataset's file another way, as a new dataset."""
    first = datasets.find(store(), id, owner())
    return described(datasets.read_again(store(), owner(), first, body, query.replace))


@route("POST", "/datasets/<id>/rollups", 201)
def roll_dataset_up(id: str, body: RollupSettings) -> DescribedDataset:
    """One row for each value of `by`, as a dataset. It is made from the file's own rows, which no `by` gives back."""
    return described(datasets.add_rollup(store(), owner(), datasets.find(store(), id, owner()), body))


@route("GET", "/datasets/<id>/columns")
def list_file_columns(id: str) -> list[Column]:
    """The columns that a roll-up can use: the file's own."""
    return datasets.as_read(store(), datasets.find(store(), id, owner())).summary.columns


@route("GET", "/samples")
def list_samples() -> list[samples.Sample]:
    """The bundled samples and lessons."""
    return list(samples.catalogue().values())


@route("GET", "/samples/<name>/picture.svg", media_type=SVG)
def draw_sample(name: str) -> Response:
    """A small picture of a sample's rows."""
    return Response(samples.picture(samples.find(name).path), mimetype=SVG, headers={"Cache-Control": "max-age=3600"})


@route("POST", "/samples/<name>", 201)
def take_sample(name: str) -> DescribedDataset:
    """Your own copy of a sample, as a dataset."""
    return described(datasets.add_sample(store(), owner(), name))


@route("POST", "/tokens", 201)
def issue_token() -> Token:
    """A token that stands for you, to send as `Authorization: Bearer`."""
    limits.require_disk(store())
    return Token(owners.issue(store(), owner()))


@route("DELETE", "/tokens", 204)
def revoke_tokens(body: Revoking) -> None:
    """Revoke your tokens, except the one that this request came with."""
    owners.revoke(store(), owner(), credential(), body.token)
