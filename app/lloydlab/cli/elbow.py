"""`lloydlab elbow`."""

from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from lloydlab.cli import inputs, options
from lloydlab.cli.terminal import print_json, print_table, progress, say, warn
from lloydlab.settings.clustering import TableElbowSettings
from lloydlab.settings.reading import ReadOptions
from lloydlab.settings.shaping import RollupSettings

if TYPE_CHECKING:
    from lloydlab.analysis.choose_k import Choice

BAR_WIDTH = 16


@click.command()
@options.files
@options.as_json
@options.exclude
@options.of(TableElbowSettings)
@options.of(RollupSettings)
@options.of(ReadOptions)
@options.scheduler
def elbow(files: list[Path], as_json: bool, **given: Any) -> None:
    """Show cost against K for FILE, and recommend a K. FILE may be a folder or a glob."""
    found, settings = inputs.Input.find(files, given["scheduler"]), options.take(TableElbowSettings, given)

    from lloydlab.analysis.explain.notes import notes, preparation
    from lloydlab.analysis.pipeline import prepare

    with found.opened(options.take(ReadOptions, given), options.take(RollupSettings, given), settings.seed) as source:
        prepared = prepare(source, options.with_columns(settings, given["exclude"], source.table))
    with progress("Trying each K") as watch:
        choice = source.choose(prepared, settings, watch)
    warnings = notes(prepared.table, prepared.recipe)
    if as_json:
        print_json(vars(choice) | {"features": prepared.recipe.names, "warnings": warnings})
    else:
        say(preparation(prepared.recipe))
        _print_choice(choice)
        warn(warnings)


def _print_choice(choice: "Choice") -> None:
    from lloydlab.analysis.choose_k.choice import MEASURES

    say(choice.headline, bold=True)
    say(choice.reason)
    names = list(choice.measures)
    bars = ["█" * round(BAR_WIDTH * cost / (choice.costs[0] or 1)) for cost in choice.costs]
    marked = [f"{'→ ' * (k == choice.recommended_k)}{k}" for k in choice.ks]
    lines = zip(marked, bars, *map(choice.texts, names), strict=True)
    print_table([">K", "", *(f">{MEASURES[name]}" for name in names)], lines)
    if choice.gap_k:
        say(f"The gap statistic chooses K = {choice.gap_k}.")
    if choice.probes != choice.ks:
        say(f"Tried in the order {', '.join(map(str, choice.probes))}.")
    for name, sentence in choice.estimates.items():
        if name in MEASURES:
            say(f"{MEASURES[name]}: {sentence}")
