"""What a report or a workbook tells beside the clustering itself."""

from collections.abc import Callable
from dataclasses import dataclass

from lloydlab.analysis.choose_k import Choice, choose
from lloydlab.analysis.clustering import Clustering
from lloydlab.analysis.explain.outcome import Outcome, outcome
from lloydlab.analysis.plotting.axes import Axes
from lloydlab.analysis.plotting.tsne import Map, map_axes, map_of
from lloydlab.progress import ProgressCallback, no_progress
from lloydlab.settings.clustering import ElbowSettings, FitSettings
from lloydlab.tables import ReadOptions

MAX_K_REACHED = 30
"""The elbow is extended to a K that lies beyond it, but no further than this."""


@dataclass(frozen=True)
class Context:
    file_name: str | None = None
    """Without it, as for a data frame, there is no command to reproduce the result."""
    read: ReadOptions | None = None
    choice: Choice | None = None
    """How K was chosen, if it was not given."""
    outcome: str | None = None
    elbow: Callable[[ElbowSettings], Choice] | None = None
    """A way to get an elbow that may have been worked out already."""
    map: Callable[[Clustering], Map] | None = None
    """A way to get the map, if the picture is to be one."""
    watch: ProgressCallback = no_progress

    @classmethod
    def of_fit(
        cls, file_name: str | None, read: ReadOptions | None, choice: Choice | None, settings: FitSettings
    ) -> "Context":
        return cls(file_name, read, choice, settings.outcome, map=map_of if settings.map else None)

    @property
    def title(self) -> str:
        return self.file_name or "Data frame"

    def outcome_of(self, clustering: Clustering) -> Outcome | None:
        return None if self.outcome is None else outcome(clustering, self.outcome)

    def axes_of(self, clustering: Clustering) -> Axes | None:
        return map_axes(clustering, self.map(clustering)) if self.map else None

    def choice_for(self, clustering: Clustering) -> Choice:
        """The elbow of the clustering's own settings, so that every interface makes the same case for K."""
        settings = clustering.settings.only(ElbowSettings)
        elbow = self.elbow or (lambda wanted: choose(clustering.points, wanted))
        if Choice not in clustering.memo:
            found = self.choice or elbow(settings)
            if found.ks[-1] < clustering.k <= MAX_K_REACHED:
                found = elbow(ElbowSettings(seed=settings.seed, k_max=clustering.k + 1))
            clustering.memo[Choice] = found
        return clustering.memo[Choice]  # type: ignore[no-any-return]
