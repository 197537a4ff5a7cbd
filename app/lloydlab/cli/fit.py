"""`lloydlab fit`."""

from pathlib import Path
from typing import Any

import click

from lloydlab.cli import inputs, options
from lloydlab.cli.terminal import print_json, progress, warn, write
from lloydlab.files import write_all
from lloydlab.settings.clustering import FitSettings
from lloydlab.settings.reading import ReadOptions
from lloydlab.settings.shaping import RollupSettings

FILES = {"model": "model.json", "report": "report.html", "centroids": "centroids.csv", "history": "history.csv"}
"""The download that each option writes."""


@click.command()
@options.files
@options.rows_output
@options.output("--model", help="Save the model, for `lloydlab assign`.")
@options.output("--report", help="Write an HTML report that opens offline.")
@options.output("--centroids", help="Write the centroids as CSV.")
@options.output("--history", help="Write every iteration as CSV.")
@options.as_json
@click.option("--explain", is_flag=True, help="Add the profile, rules, and typical and outlying rows.")
@click.option("--check", is_flag=True, help="Add each cluster's silhouette and stability.")
@click.option("--compare", metavar="COLUMN", help="Add a cross-table against a column.")
@click.option("--centroid", metavar="X,Y", multiple=True, help="Start here, in the file's units. Repeat it K times.")
@options.exclude
@options.of(FitSettings)
@options.of(RollupSettings)
@options.of(ReadOptions)
@options.scheduler
def fit(files: list[Path], as_json: bool, explain: bool, check: bool, compare: str | None, **given: Any) -> None:
    """Cluster the rows of FILE. It may be a folder or a glob, of any size, if Dask is installed."""
    found, rows = inputs.Input.find(files, given["scheduler"]), given["output"]
    paths = {download: given[name] for name, download in FILES.items() if given[name]}
    found.check_outputs(rows, list(paths.values()), as_json)
    if found.is_parts and any(
        [explain, check, compare, given["outcome"], given["report"], given["history"], given["iteration"] is not None]
    ):
        flags = "--explain, --check, --compare, --outcome, --report, --history and --iteration"
        raise click.UsageError(f"{flags} need the table in memory. Give one file, or leave them out.")
    settings = options.take(FitSettings, given | {"init": _parsed(given["centroid"]) or given["init"]})
    read, rollup = options.take(ReadOptions, given), options.take(RollupSettings, given)

    from lloydlab.analysis import pipeline
    from lloydlab.analysis.downloads import rows_download
    from lloydlab.analysis.export.context import Context
    from lloydlab.api import Result
    from lloydlab.cli.findings import facts, print_facts

    with found.opened(read, rollup, settings.seed) as source:
        if compare is not None and not settings.derived:
            source.table.column(compare)
        settings = options.with_columns(settings, given["exclude"], source.table)
        with progress("Clustering") as watch:
            clustering, choice = pipeline.cluster(source, settings, watch)
        result = Result(clustering, Context.of_fit(found.paths[0].name, read, choice, settings))
        if found.is_parts and rows:
            from lloydlab.distributed.parts import assign_parts

            with progress("Labelling", is_measured=False):
                assign_parts(result.model, found.paths, read, rows)
    findings = facts(result, explain, check, compare)
    # Whatever can be refused is refused before the first file is written.
    contents = [(rows, rows_download(rows, clustering, result.context))] if rows and not found.is_parts else []
    outputs = dict(contents + [(path, result.download(name)) for name, path in paths.items()])
    printed = outputs.pop(Path("-"), None)
    write_all(outputs.items())
    if printed is not None:
        write(Path("-"), printed)
    if as_json:
        print_json(findings)
        return
    if Path("-") not in [rows, *paths.values()]:
        print_facts(findings)
    warn(findings["warnings"])


def _parsed(centroids: tuple[str, ...]) -> list[list[float]]:
    try:
        return [[float(value) for value in centroid.split(",")] for centroid in centroids]
    except ValueError:
        raise click.BadParameter("Give numbers with commas between, as in 1.5,20.", param_hint="--centroid") from None
