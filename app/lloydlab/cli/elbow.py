"""`lloydlab elbow`."""

from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from lloydlab.cli import inputs, options
from lloydlab.cli.terminal import print_json, print_table, progress, say, warn
from lloydlab.formatting import number
from lloydlab.settings.clustering import TableElbowSettings
from lloydlab.settings.reading import ReadOptions

if TYPE_CHECKING:
    from lloydlab.analysis.choose_k import Choice

BAR_WIDTH = 24


@click.command()
@options.files
@options.as_json
@options.exclude
@options.of(TableElbowSettings)
@options.of(ReadOptions)
@options.scheduler
def elbow(files: list[Path], as_json: bool, **given: Any) -> None:
    """Show cost against K for FILE, and suggest a K. FILE may be a folder or a glob."""
    found, settings = inputs.Input.find(files, given["scheduler"]), options.take(TableElbowSettings, given)

    from lloydlab.analysis.explain.notes import notes
    from lloydlab.analysis.pipeline import prepare

    with found.opened(options.take(ReadOptions, given), settings.seed) as source:
        prepared = prepare(source, options.with_columns(settings, given["exclude"], source.table))
    with progress("Trying each K") as watch:
        choice = source.choose(prepared, settings, watch)
    warnings = notes(prepared.table, prepared.recipe)
    if as_json:
        print_json(vars(choice) | {"features": prepared.recipe.names, "warnings": warnings})
    else:
        _print_choice(choice)
        warn(warnings)


def _print_choice(choice: "Choice") -> None:
    from lloydlab.analysis.choose_k.choice import MEASURES

    say(choice.headline, bold=True)
    say(choice.reason)
    lines = [
        [
            f"{'→ ' * (k == choice.k)}{k}",
            number(cost, 6),
            "█" * round(BAR_WIDTH * (cost or 0) / (choice.costs[0] or 1)),
            *(number(value, 3) for value in values),
        ]
        for k, cost, *values in zip(choice.ks, *choice.measures.values(), strict=True)
    ]
    print_table([">K", ">Cost", "", *(f">{MEASURES[name]}" for name in list(choice.measures)[1:])], lines)
    if choice.probes != choice.ks:
        say(f"Tried in the order {', '.join(map(str, choice.probes))}.")
    for name, sentence in choice.estimates.items():
        if name in MEASURES:
            say(f"{MEASURES[name]}: {sentence}")
