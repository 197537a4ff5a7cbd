"""How much the start matters: many seeded runs of plain Lloyd from each kind of start."""

from dataclasses import dataclass, replace

from lloydlab.engine.plan import STARTS, Plan
from lloydlab.engine.points import Points
from lloydlab.engine.run import fit
from lloydlab.engine.search.driver import best_found
from lloydlab.progress import ProgressCallback, no_progress, portion
from lloydlab.settings.clustering import StartName

LARGE = 1_000_000  # cells; a larger table gets fewer runs


@dataclass(frozen=True)
class Run:
    init: StartName
    seed: int
    cost: float
    n_iterations: int


@dataclass(frozen=True)
class Comparison:
    runs: list[Run]
    best_cost: float
    """The least that any of the runs, or the quick search, found."""


def compare_starts(points: Points, plan: Plan, watch: ProgressCallback = no_progress) -> Comparison:
    """A session with a run's start and seed, and otherwise this plan, replays that run."""
    plan = Plan(plan.k, seed=plan.seed, max_iter=plan.max_iter, tol=plan.tol)  # without one start's own settings
    seeds = range(30 if points.matrix.size <= LARGE else 5)
    plans = [(init, seed) for seed in seeds for init in STARTS]
    runs = []
    for i, (init, seed) in enumerate(plans):
        share = portion(watch, i / (len(plans) + 1), (i + 1) / (len(plans) + 1))
        end = fit(points, replace(plan, init=init, seed=seed, search="none"), share)
        runs.append(Run(init, seed, end.cost, end.iteration))
    best = best_found(points, plan.k, plan.seed, "quick", portion(watch, len(plans) / (len(plans) + 1), 1))
    return Comparison(runs, min(best.cost, *(run.cost for run in runs)))
