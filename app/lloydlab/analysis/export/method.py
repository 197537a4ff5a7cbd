"""How the clusters were made: as a paragraph for a paper, and as a list of facts."""

from lloydlab import __version__
from lloydlab.analysis.choose_k import Choice
from lloydlab.analysis.clustering import Clustering
from lloydlab.analysis.explain import notes
from lloydlab.analysis.explain.summaries import variance_explained
from lloydlab.analysis.validate.silhouette import silhouette
from lloydlab.analysis.validate.stability import Stability
from lloydlab.formatting import counted, number, percent, score
from lloydlab.tables import Feature

MAX_NAMED = 30
REFERENCES = {
    "Lloyd, 1982": "Lloyd, S. P. (1982). Least squares quantization in PCM. IEEE Transactions on Information Theory, "
    "28(2), 129–137.",
    "Arthur and Vassilvitskii, 2007": "Arthur, D., and Vassilvitskii, S. (2007). k-means++: the advantages of careful "
    "seeding. Proceedings of the 18th ACM-SIAM Symposium on Discrete Algorithms, 1027–1035.",
    "Fränti, 2018": "Fränti, P. (2018). Efficiency of random swap clustering. Journal of Big Data, 5, 13.",
    "Hartigan, 1975": "Hartigan, J. A. (1975). Clustering Algorithms. Wiley.",
    "Rousseeuw, 1987": "Rousseeuw, P. J. (1987). Silhouettes: a graphical aid to the interpretation and validation of "
    "cluster analysis. Journal of Computational and Applied Mathematics, 20, 53–65.",
    "Hennig, 2007": "Hennig, C. (2007). Cluster-wise assessment of cluster stability. Computational Statistics and "
    "Data Analysis, 52(1), 258–271.",
}
SCALINGS = {
    "auto": "Each variable was centred and divided by its spread about its best split in two, which for a normal "
    "variable is its standard deviation.",
    "standard": "Each variable was standardised to mean 0 and standard deviation 1.",
    "minmax": "Each variable was scaled from 0 to 1.",
    "robust": "Each variable was centred on its median and divided by its interquartile range.",
    "none": "No variable was rescaled.",
}


def paragraph(clustering: Clustering, choice: Choice | None, stability: Stability | None) -> str:
    sentences = [
        *_data(clustering),
        *_preparation(clustering),
        *_run(clustering),
        *_checks(clustering, choice, stability),
    ]
    return " ".join(sentences)


def references(text: str) -> list[str]:
    """Those that a paragraph cites."""
    return sorted(reference for citation, reference in REFERENCES.items() if citation in text)


def facts(clustering: Clustering) -> list[tuple[str, str]]:
    """Each setting that decided the result, under its heading."""
    table, recipe, plan, step = clustering.table, clustering.recipe, clustering.settings, clustering.step
    rolled = [notes.rollup_in_words(recipe.rollup, table.n_rows)] if recipe.rollup else []
    own = {name: ", ".join(words) for name, words in notes.treatments(recipe).items()}
    features = [f"{name} ({own[name]})" if name in own else name for name in recipe.names]
    fills = [f"{name}: {number(how) if isinstance(how, float) else how}" for name, how in plan.fill.items()]
    limits = f"The limit was {plan.max_iter} iterations, and the tolerance {number(plan.tol)}."
    return [
        *(("Reading", warning) for warning in table.summary.warnings),
        *(("Roll-up", line) for line in rolled),
        *(("Made column", f"“{c.name}” is {c.origin}.") for c in [c for c in table.summary.columns if c.origin][:100]),
        *(("Filter", each.condition.sentence) for each in recipe.filters),
        ("Features", _some(features, 100)),
        ("Preparation", " ".join([notes.preparation(recipe), *notes.changes_in_words(recipe.changes)])),
        ("Blanks", "; ".join([recipe.blanks, *fills])),
        ("Start", plan.init if isinstance(plan.init, str) else "given centroids"),
        ("Search", plan.search + ", stopped early by hand" * step.search_stopped),
        ("Seed", str(plan.seed)),
        ("Run", f"At iteration {step.iteration} it {notes.STOPS[step.stop_reason]}. {limits}"),
        ("Cost", f"{number(step.cost, 7)}, the sum of squared distances from each row to its centroid, after scaling"),
        ("Software", f"Lloydlab {__version__}"),
    ]


def _data(clustering: Clustering) -> list[str]:
    table, recipe, changes = clustering.table, clustering.recipe, clustering.recipe.changes
    found = []
    if rollup := recipe.rollup:
        found.append(
            f"We aggregated {rollup.n_rows:,} records to one for each of {table.n_rows:,} values of {rollup.key.name}."
        )
    met = " and ".join(f"“{each.condition.sentence}”" for each in recipe.filters)
    reasons = {
        "by hand": changes.n_set_aside,
        f"for not meeting {met}": changes.n_filtered,
        "for missing values": changes.n_with_blanks,
        "for being all zeros": changes.n_zero,
    }
    if changes.n_rows_left_out:
        excluded = _some([f"{n:,} {reason}" for reason, n in reasons.items() if n])
        found.append(f"Of {table.n_rows:,} observations, we excluded {excluded}.")
    variables = f"{counted(len(recipe.names), 'variable')} ({_some(recipe.names)})"
    return [*found, f"We clustered {counted(clustering.points.n_rows, 'observation')} on {variables}."]


def _preparation(clustering: Clustering) -> list[str]:
    recipe, changes, fill = clustering.recipe, clustering.recipe.changes, clustering.settings.fill
    features = recipe.features
    ways = {
        fill.get(f.name, recipe.blanks) for f in features if not f.levels and clustering.table.column(f.name).n_missing
    }
    filled = " or ".join(
        sorted(
            way if way == "zero" else f"the {way}" if isinstance(way, str) else number(way) for way in ways - {"drop"}
        )
    )

    def about(template: str, chosen: list[Feature]) -> list[str]:
        names = "every variable" if len(chosen) == len(features) > 1 else _some([each.name for each in chosen])
        return [template.replace("{}", names)] if chosen else []

    weights = [f"{f.name} ({number(f.weight)})" for f in features if f.weight != 1]
    return [
        *[f"We replaced {counted(changes.n_filled, 'missing value')} by {filled}."] * bool(changes.n_filled),
        *about("We log-transformed {}.", [f for f in features if f.log_unit is not None]),
        *[f"We clipped {counted(changes.n_clipped, 'extreme value')}."] * bool(changes.n_clipped),
        SCALINGS[recipe.scale],
        *about("One divisor was shared by {}.", [f for f in features if f.is_in_proportion]),
        *about("We coded {} as indicators, scaled to count as one variable each.", [f for f in features if f.levels]),
        *[f"We weighted {_some(weights)} in the squared distance."] * bool(weights),
        *["We then scaled each observation to length 1, so that distance follows the cosine."]
        * (recipe.distance == "cosine"),
    ]


def _run(clustering: Clustering) -> list[str]:
    plan, step = clustering.settings, clustering.step
    start = f"a {plan.init} start" if isinstance(plan.init, str) else "given centroids"
    start += " (Arthur and Vassilvitskii, 2007)" * (plan.init == "k-means++")
    software = f"in Lloydlab {__version__} with seed {plan.seed}"
    found = [f"We ran k-means (Lloyd, 1982) with K = {clustering.k} from {start}, {software}."]
    if not step.last:
        return [*found, f"We report iteration {step.iteration}, before the run had ended."]
    how = (
        "an exact dynamic programme"
        if clustering.recipe.width == 1
        else ("further starts, centroid swaps (Fränti, 2018) and single-point moves (Hartigan, 1975)")
    )
    how += ", and stopped that search early" * step.search_stopped
    return found + [f"We then searched for a lower sum of squares by {how}."] * (plan.search != "none")


def _checks(clustering: Clustering, choice: Choice | None, stability: Stability | None) -> list[str]:
    found = []
    if choice:
        verdict = "which we used" if choice.recommended_k == clustering.k else f"and we chose K = {clustering.k}"
        found.append(
            f"A comparison of K = {choice.ks[0]} to {choice.ks[-1]} on the sum of squares, gaps in density, silhouette "
            f"and stability recommended K = {choice.recommended_k}, {verdict}."
        )
    mean = silhouette(clustering).mean
    apart = "" if mean is None else f", with a mean silhouette (Rousseeuw, 1987) of {score(mean)}"
    found.append(f"The clusters explain {percent(variance_explained(clustering))} of the scaled variance{apart}.")
    if stability and (overlaps := [each.jaccard for each in stability.clusters if each.jaccard is not None]):
        ends = " to ".join(dict.fromkeys([score(min(overlaps)), score(max(overlaps))]))
        found.append(
            f"Over {stability.n_resamples} bootstrap resamples, "
            f"their mean Jaccard similarities (Hennig, 2007) were {ends}."
        )
    return found


def _some(names: list[str], limit: int = MAX_NAMED) -> str:
    shown = names if len(names) <= limit else [*names[:limit], f"{len(names) - limit:,} more"]
    return " and ".join(filter(None, [", ".join(shown[:-1]), *shown[-1:]]))
