"""What `lloydlab fit` found: as one JSON object, and as tables drawn from that same object."""

from typing import Any

from lloydlab.analysis.explain.notes import STOPS
from lloydlab.analysis.explain.profile import profile
from lloydlab.api import Result
from lloydlab.cli.terminal import print_lines, print_table, progress, say
from lloydlab.formatting import counted, listed, number, percent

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
        "suggested_names": [summary.suggested_name for summary in result.summaries],
        "words": [summary.words for summary in result.summaries],
        "typical_texts": [summary.typical_texts for summary in result.summaries],
        "centroids": clustering.recipe.to_units(step.centroids).tolist(),
        "choice": result.choice,
        "warnings": result.warnings,
    }
    if result.context.outcome is not None:
        found["outcome"] = result.outcome(result.context.outcome)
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
    if any(found["words"]):
        texts = zip(names, found["words"], found["typical_texts"], strict=True)
        lines_of_words = [[name, ", ".join(words[:5]), "".join(own[:1])[:70]] for name, words, own in texts]
        print_table(["Cluster", "Words", "A typical text"], lines_of_words)
    for name in "outcome", "profile", "rules", "examples", "silhouette", "stability", "cross_table":
        if name in found:
            print_lines(found[name].with_names(names).lines())
