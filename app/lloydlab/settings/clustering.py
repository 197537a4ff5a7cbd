"""How a table is prepared and clustered, and how K is chosen."""

from dataclasses import dataclass
from typing import Literal

from lloydlab.errors import BadInput
from lloydlab.settings.fields import Checked, setting
from lloydlab.settings.shaping import Condition, Derived

Scale = Literal["auto", "standard", "minmax", "robust", "none"]
Blanks = Literal["median", "zero", "drop"]
Distance = Literal["euclidean", "cosine"]
Fill = Literal[Blanks, "mean"] | float
StartName = Literal["k-means++", "random", "uniform", "farthest", "hierarchical", "canopy"]
Search = Literal["quick", "thorough", "none"]
Method = Literal["sweep", "doubling"]
Indicator = Literal["mean_distance", "radius", "diameter"]

WEIGHTS = 1e-9, 1e9
INDICATORS = {"mean_distance": "Mean distance", "radius": "Mean radius", "diameter": "Mean diameter"}


@dataclass(frozen=True, kw_only=True)
class PreparationSettings(Checked):
    """What decides the matrix that is clustered."""

    features: list[str] | None = setting(
        None, "The columns to cluster on. By default, the measurements.", kind="columns", flags=("-f", "--features")
    )
    scale: Scale = setting(
        "auto",
        "How features are made comparable. Only auto also takes logarithms and clips, where a column needs it.",
        label="Scaling",
        labels={"auto": "Automatic", "minmax": "Min-max"},
    )
    blanks: Blanks = setting(
        "median",
        "Fill a blank, or leave its row out.",
        label="Blanks",
        labels={"median": "Use the median", "zero": "Use zero", "drop": "Leave the row out"},
    )
    distance: Distance = setting(
        "euclidean",
        "With cosine, each row is scaled to length 1 after its columns are, and auto changes no column.",
        label="Distance",
    )
    log: list[str] = setting([], "The features to take the logarithm of.", kind="columns")
    no_log: list[str] = setting([], "The features that auto must not take the logarithm of.", kind="columns")
    clip: bool = setting(False, "Clip at three interquartile ranges outside the quartiles.", label="Clip outliers")
    weights: dict[str, float] = setting({}, "How many times a feature counts in the cost.", metavar="COLUMN=W")
    fill: dict[str, Fill] = setting(
        {}, "One feature's blanks: median, mean, zero, drop, or a number.", metavar="COLUMN=HOW"
    )
    derived: list[Derived] = setting(
        [],
        "Add a column, as in 'Spend=sum(Wine,Meat)': sum, mean, ratio, shares or years_since. Unless features are "
        "named, it takes the place of those that it is made from.",
        metavar="FORMULA",
    )
    where: list[Condition] = setting(
        [],
        "Cluster only the rows that meet this, such as 'Income < 200000' or 'Country in UK,US'.",
        metavar="CONDITION",
    )
    exclude_rows: list[int] = setting([], "Rows to set aside, counted from 0.", kind="numbers", metavar="3,7|@FILE")
    only_rows: list[int] = setting([], "Set aside all rows but these.", kind="numbers", metavar="3,7|@FILE")

    def __post_init__(self) -> None:
        super().__post_init__()
        for name, weight in self.weights.items():
            if weight and not WEIGHTS[0] <= weight <= WEIGHTS[1]:
                fault = "is negative" if weight < 0 else "is out of all proportion"
                raise BadInput(f"The weight of “{name[:60]}”, {weight:g}, {fault}. Give 0, or from 1e-9 to 1e9.")
        for name in set(self.log) & set(self.no_log):
            raise BadInput(f"“{name[:60]}” is in both log and no_log. Choose one.")

    @property
    def derived_names(self) -> list[str]:
        return [name for each in self.derived for name in each.names]


@dataclass(frozen=True, kw_only=True)
class Seeded(Checked):
    seed: int = setting(0, "The same seed gives the same answer.", label="Seed", ge=0)


@dataclass(frozen=True, kw_only=True)
class RunSettings(Seeded):
    """What decides a run on that matrix."""

    k: int | None = setting(
        None,
        "The number of clusters. By default, the recommended K.",
        label="Clusters (K)",
        flags=("-k",),
        ge=1,
        strict=True,
    )
    init: StartName | list[list[float]] = setting("k-means++", "Where the centroids start.", label="Start")
    loose: float | None = setting(
        None, "The canopy start's outer distance, after scaling.", label="Loose", only_with=("init", "canopy"), ge=0
    )
    tight: float | None = setting(
        None, "The canopy start's inner distance, after scaling.", label="Tight", only_with=("init", "canopy"), ge=0
    )
    search: Search = setting(
        "quick",
        "How hard to look for a lower cost once Lloyd's algorithm has stopped.",
        label="Search",
        labels={"none": "None: plain Lloyd"},
    )
    max_iter: int = setting(300, "The most iterations of Lloyd's algorithm.", label="Step limit", ge=1)
    tol: float = setting(0.0, "Stop when the cost falls by less than this fraction.", label="Tolerance", ge=0)

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.loose is not None and self.tight is not None and self.loose < self.tight:
            raise BadInput(f"The loose threshold, {self.loose:g}, is below the tight one, {self.tight:g}. Swap them.")


@dataclass(frozen=True, kw_only=True)
class KRange(Checked):
    k_min: int | None = setting(None, "The least K to recommend.", label="Least K", only_with=("k", None), ge=1)
    k_max: int | None = setting(
        None, "The largest K to try. By default, it is found.", label="Largest K", only_with=("k", None), ge=1
    )

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.k_min and self.k_max and self.k_min > self.k_max:
            raise BadInput(f"k_min, {self.k_min}, is above k_max, {self.k_max}. Swap them.")


@dataclass(frozen=True, kw_only=True)
class ElbowOptions(KRange):
    method: Method = setting(
        "sweep",
        "Try every K, or double K and then bisect.",
        label="Method",
        labels={"sweep": "Every K in turn", "doubling": "Doubling, then binary search"},
    )
    indicator: Indicator = setting(
        "mean_distance", "The curve that steers the doubling.", label="Doubling watches", labels=INDICATORS
    )
    extend_to: int | None = setting(None, "Go on doubling to this K, though the turn has been found.", ge=1)
    gap: bool = setting(False, "Add the gap statistic.")


@dataclass(frozen=True, kw_only=True)
class ElbowSettings(ElbowOptions, Seeded):
    """What decides an elbow of that matrix."""


@dataclass(frozen=True, kw_only=True)
class TableElbowSettings(ElbowSettings, PreparationSettings):
    """What decides an elbow of a table."""


@dataclass(frozen=True, kw_only=True)
class Settings(KRange, RunSettings, PreparationSettings):
    """What decides a clustering of a table. A session stores these."""

    scaled: bool = setting(False, "The centroids to start from are in the scaled space, not in the file's units.")


@dataclass(frozen=True, kw_only=True)
class WhichIteration(Checked):
    iteration: int | None = setting(None, "Give this iteration, not the finished result.", ge=0)


@dataclass(frozen=True, kw_only=True)
class FitSettings(WhichIteration, Settings):
    """What `cluster()` and `lloydlab fit` take. Over HTTP, what it adds is given later."""

    names: list[str] = setting([], "Each cluster's name, in order.", flags=("--name",))
    outcome: str | None = setting(None, "A column whose rate, total and share each cluster gets.", metavar="COLUMN")
    map: bool = setting(False, "Draw the report's picture as a t-SNE map.")
