"""What `lloydlab fit` found: as one JSON object, and as tables drawn from that same object."""

from typing import Any

from lloydlab.analysis.explain.notes import STOPS
from lloydlab.analysis.explain.profile import Profile, profile
from lloydlab.analysis.explain.rows import Examples
from lloydlab.analysis.explain.rules import Rules
from lloydlab.analysis.validate.crosstab import CrossTable
from lloydlab.analysis.validate.silhouette import Silhouette
from lloydlab.analysis.validate.stability import Stability
from lloydlab.api import Result
from lloydlab.cli.terminal import print_table, progress, say
from lloydlab.formatting import counted, listed, number, percent, score

N_PROFILED = 12


def facts(result: Result, explain: bool, check: bool, compare: str | None) -> dict[str, Any]:
    clustering, step = result.clustering, result.clustering.step
    found: dict[str, Any] = {
        "k": result.k,
        "n_rows": int(step.sizes.sum()),
        "features": clustering.recipe.names,
        "preparation": result.preparation,
        "seed": clustering.settings.seed,
        "cost": step.cost,
        "iteration": step.iteration,
        "stop_reason": step.stop_reason,
        "names": clustering.names,
        "sizes": step.sizes.tolist(),
        "lines": [summary.line for summary in result.summaries],
        "centroids": clustering.recipe.to_units(step.centroids).tolist(),
        "choice": result.choice,
        "warnings": result.warnings,
    }
    if explain:
        found["profile"] = profile(clustering, limit=N_PROFILED)
        found |= {"rules": result.rules(), "examples": result.examples(1)}
    if check:
        with progress("Resampling") as watch:
            found |= {"silhouette": result.silhouette(), "stability": result.stability(watch)}
    if compare is not None:
        found["cross_table"] = result.cross_table(compare)
    return found


def print_facts(found: dict[str, Any]) -> None:
    names, n_rows = found["names"], found["n_rows"]
    say(f"{counted(found['k'], 'cluster')} of {counted(n_rows, 'row')}, on {listed(found['features'], 8)}", bold=True)
    say(found["preparation"])
    if found["choice"]:
        say(f"{found['choice'].headline}. {found['choice'].reason}")
    say(f"Cost {number(found['cost'], 8)}. At iteration {found['iteration']} the run {STOPS[found['stop_reason']]}.")
    lines = zip(names, found["sizes"], found["lines"], strict=True)
    print_table(
        ["Cluster", ">Rows", ">Share", "What sets it apart"],
        [[name, f"{size:,}", percent(size / n_rows), line] for name, size, line in lines],
    )
    if "profile" in found:
        _print_profile(names, found["profile"])
        _print_rules(names, found["rules"])
        _print_examples(names, found["examples"])
    if "stability" in found:
        _print_checks(names, found["silhouette"], found["stability"])
    if "cross_table" in found:
        _print_cross_table(names, found["cross_table"])


def _print_profile(names: list[str], page: Profile) -> None:
    lines = [[c.name, percent(c.separation), *(cell.text for cell in [c.overall, *c.clusters])] for c in page.columns]
    print_table(["Column", *(f">{header}" for header in ["Separation", "All rows", *names])], lines)
    say(f"Means and commonest values of {len(lines)} of {counted(page.n_columns, 'column')}.")


def _print_rules(names: list[str], rules: Rules) -> None:
    lines = [[names[rule.cluster], f"{rule.n_rows:,}", percent(rule.precision), rule.text] for rule in rules.rules]
    print_table(["Cluster", ">Rows", ">Right", "If"], lines)
    say(f"These rules put {percent(rules.accuracy)} of all rows in the right cluster.")


def _print_examples(names: list[str], examples: Examples) -> None:
    lines = [
        [names[each.cluster], sort, f"{row.row + 1:,}", *(cell[:30] for cell in row.cells)]
        for each in examples.clusters
        for sort, rows in (("typical", each.typical), ("outlying", each.outlying))
        for row in rows
    ]
    print_table(["Cluster", "Most", ">Row", *(f">{name}" for name in examples.columns)], lines)


def _print_checks(names: list[str], silhouette: Silhouette, stability: Stability) -> None:
    lines = [
        [name, score(apart.mean), score(stable.jaccard), stable.word]
        for name, apart, stable in zip(names, silhouette.clusters, stability.clusters, strict=True)
    ]
    print_table(["Cluster", ">Silhouette", ">Jaccard", "Stability"], lines)
    say(f"Mean silhouette{_of(silhouette.n_sampled)}: {score(silhouette.mean)} ({silhouette.word}).")
    say(f"Stability is over {stability.n_resamples} resamples{_of(stability.n_sampled)}.")


def _print_cross_table(names: list[str], table: CrossTable) -> None:
    lines = [[name, *(f"{n:,}" for n in counts)] for name, counts in zip(names, table.counts, strict=True)]
    print_table(["Cluster", *(f">{level}" for level in table.levels)], lines)
    say(f"Adjusted Rand index on {counted(table.n_rows, 'row')}: {table.adjusted_rand_index:.3f} ({table.agreement}).")


def _of(n_sampled: int | None) -> str:
    return f" of {n_sampled:,} sampled rows" if n_sampled else ""
