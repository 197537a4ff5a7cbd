"""A lower bound on the cost of every clustering into K, and with it a proof that one is optimal, or nearly.

Write a clustering as the matrix Z that holds 1/size where two rows share a cluster, and 0 elsewhere. Its cost is
linear in Z. Every such Z lies in two convex sets:

- the spectral set: positive semidefinite, rows that sum to 1, trace K (Peng and Wei 2007);
- the polyhedron: no negative entry, and for each row i and set S of other rows the cut
  sum(Z[i, j] for j in S) <= Z[i, i] + sum(Z[j, l] for pairs in S) (De Rosa and Khajavirad 2022).

ADMM minimises the cost over both by projecting onto each in turn. The bound does not need it to converge: any
non-negative multipliers of the inequalities give a valid one, from one eigenvalue.
"""

import math
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from lloydlab.engine.arrays import Floats, Integers
from lloydlab.engine.assignment import assign
from lloydlab.engine.jit import kernel
from lloydlab.engine.points import Points
from lloydlab.engine.search.exact_1d import solve_1d
from lloydlab.engine.threads import one_blas_thread
from lloydlab.errors import OverLimit
from lloydlab.progress import ProgressCallback, no_progress

Cuts = Integers  # a cut a row: i, then the members of S, then -1 as padding

MAX_ROWS = 250
TOLERANCE = 1e-6  # a cost within this share of the bound counts as proved
WORK = 3e10  # A step counts n³ for its eigenvalues, and 100 for each entry of each cut.
MAX_ROUNDS = 160
STEPS_PER_ROUND = 25
WIDEST_CUT = 8
NEW_CUTS_PER_ROW = 10
NEGLIGIBLE = 1e-7  # as an entry of Z


@dataclass(frozen=True)
class Proof:
    proved: bool
    lower_bound: float
    cost: float
    gap: float | None  # the cost is at most this share above the optimum; None if the bound is 0 and says nothing
    sentence: str


def can_prove(n_rows: int, n_features: int) -> bool:
    return n_rows <= MAX_ROWS or n_features == 1


def prove(matrix: Floats, centroids: Floats, watch: ProgressCallback = no_progress) -> Proof:
    """How far the cost of these k x d centroids can be above the optimum for these n x d rows. O(n³) a step."""
    points, k = Points(matrix), len(centroids)
    matrix = points.matrix
    if not can_prove(*matrix.shape):
        raise OverLimit(f"A proof takes up to {MAX_ROWS} rows, or one feature; this table has {len(matrix):,} rows.")
    cost = _cost(points, centroids)
    if points.n_distinct(k + 1) <= k:
        return _proof(cost, 0.0)
    if k == 1:
        return _proof(cost, _cost(points, matrix.mean(axis=0, keepdims=True)))
    if matrix.shape[1] == 1:
        return _proof(cost, _cost(points, solve_1d(matrix, None, k, watch)))

    # Shortening a distance keeps the bound valid. No optimum joins rows this far apart, and their size
    # would drown the digits of the distances that matter.
    squared = np.array([((matrix - row) ** 2).sum(axis=1) for row in matrix])
    share = 0.0
    with one_blas_thread:  # On matrices this small, threads that wait for a busy core cost 50-fold.
        for bound in _bounds(np.minimum(squared / cost, len(matrix)) / 2, k, watch):
            share = max(share, bound)
            if share * (1 + TOLERANCE) >= 1:
                break
    return _proof(cost, share * cost)


def _cost(points: Points, centroids: Floats) -> float:
    return float(assign(points, centroids)[1].sum())


def _proof(cost: float, lower_bound: float) -> Proof:
    lower_bound = min(lower_bound, cost)
    if lower_bound == 0 < cost:
        return Proof(False, 0.0, cost, None, "Not proved: no bound above zero was found.")
    gap = cost / lower_bound - 1 if cost else 0.0
    if gap <= TOLERANCE:
        return Proof(True, lower_bound, cost, gap, "Proved optimal: no clustering costs even a millionth less.")
    decimals = max(0, 1 - math.floor(math.log10(100 * gap)))
    percent = math.ceil(100 * gap * 10**decimals) / 10**decimals  # rounded up, so that "at most" stays true
    return Proof(False, lower_bound, cost, gap, f"At most {percent:,.{decimals}f}% above the optimum.")


def _bounds(costs: Floats, k: int, watch: ProgressCallback) -> Iterator[float]:
    """Valid lower bounds on sum(costs * Z), one for each round of new cuts, until ADMM settles or its work is spent."""
    n = len(costs)
    basis = np.linalg.qr(np.ones((n, 1)), mode="complete").Q[:, 1:].copy()  # of the vectors that sum to 0
    cuts: Cuts = np.empty((0, 1 + min(k, WIDEST_CUT)), np.int64)
    multipliers, floor = np.empty(0), np.zeros((n, n))  # of the cuts and of Z >= 0, each divided by the penalty
    inside, push, penalty = np.full((n, n), 1 / n), np.zeros((n, n)), 4 / k
    done = 0.0
    while done < 1:
        for _ in range(STEPS_PER_ROUND):
            watch(done)
            spectral = _nearest_spectral(inside + push - costs / penalty, basis, k)
            target = 1.6 * spectral - 0.6 * inside  # over-relaxation
            before, inside = inside, target.copy()
            _enforce(inside, cuts, multipliers, floor)
            push += inside - target

        done += max(STEPS_PER_ROUND * (n**3 + 100 * cuts.size) / WORK, 1 / MAX_ROUNDS)
        push = _push(cuts, multipliers, floor)  # afresh, so that the bound inherits no rounding from the steps
        lagrangian = costs - penalty * push
        rounding = 8 * k * n * np.finfo(float).eps * np.linalg.norm(lagrangian)
        yield float(lagrangian.sum() / n + (k - 1) * np.linalg.eigvalsh(basis.T @ lagrangian @ basis)[0] - rounding)

        apart, moved = np.linalg.norm(spectral - inside), np.linalg.norm(inside - before)
        violated = _most_violated(spectral, cuts.shape[1] - 1)
        if max(apart, moved) < NEGLIGIBLE and not len(violated):
            return
        cuts, multipliers = _renew(cuts, multipliers, violated)
        # Keep the two residuals in balance (Boyd et al. 2011).
        factor = 1.5 if apart > 5 * moved else 1 / 1.5 if moved > apart else 1.0
        penalty, push, multipliers, floor = penalty * factor, push / factor, multipliers / factor, floor / factor


def _nearest_spectral(matrix: Floats, basis: Floats, k: int) -> Floats:
    """Project onto the spectral set: lower the eigenvalues alike until those above 0 sum to k - 1."""
    values, vectors = np.linalg.eigh(basis.T @ matrix @ basis)
    levels = (np.cumsum(values[::-1]) - (k - 1)) / np.arange(1, len(values) + 1)
    values -= levels.max()
    root = basis @ vectors[:, values > 0] * np.sqrt(values[values > 0])
    return np.asarray(root @ root.T + 1 / len(matrix))


def _most_violated(z: Floats, width: int) -> Cuts:
    cuts, excess = _grow_cuts(z, width)
    worst = np.argsort(-excess, kind="stable")[: NEW_CUTS_PER_ROW * len(z)]
    cuts = cuts[worst[excess[worst] > NEGLIGIBLE]]
    cuts[:, 1:] = -np.sort(-cuts[:, 1:])
    return cuts


def _renew(cuts: Cuts, multipliers: Floats, violated: Cuts) -> tuple[Cuts, Floats]:
    """Drop the cuts that no longer bind, and add the violated ones."""
    binding = multipliers > 0
    cuts, first = np.unique(np.vstack((cuts[binding], violated)), axis=0, return_index=True)
    return cuts, np.concatenate((multipliers[binding], np.zeros(len(violated))))[first]


@kernel
def _grow_cuts(z: Floats, width: int) -> tuple[Cuts, Floats]:
    """For each i and first member, grow S by the row that violates the cut most. Returns cuts and violations."""
    n = len(z)
    cuts, excess = np.full((n * n, 1 + width), -1, np.int64), np.zeros(n * n)
    for pair in range(n * n):
        i, member = pair // n, pair % n
        gain = z[i].copy()
        gain[i] = -1.0
        cuts[pair, 0], excess[pair] = i, -abs(z[i, i])
        for place in range(1, 1 + width):
            if gain[member] <= NEGLIGIBLE:
                break
            cuts[pair, place] = member
            excess[pair] += gain[member]
            for other in range(n):
                gain[other] -= max(z[member, other], 0.0)
            gain[member] = -1.0
            member = int(np.argmax(gain))
    return cuts, excess


@kernel
def _enforce(z: Floats, cuts: Cuts, multipliers: Floats, floor: Floats) -> None:
    """Move z towards its projection onto the polyhedron, one inequality at a time (Hildreth 1957). In place."""
    for _ in range(3):
        for c in range(len(cuts)):
            i = cuts[c, 0]
            excess, length = -z[i, i], 1.0
            for a in range(1, cuts.shape[1]):
                if cuts[c, a] >= 0:
                    excess += z[i, cuts[c, a]]
                    for b in range(1, a):
                        excess -= z[cuts[c, a], cuts[c, b]]
                    length += a / 2
            step = max(excess / length, -multipliers[c])
            multipliers[c] += step
            _lean(z, cuts[c], step)
        for i in range(len(z)):
            for j in range(len(z)):
                step = max(-z[i, j], -floor[i, j])
                floor[i, j] += step
                z[i, j] += step


@kernel
def _push(cuts: Cuts, multipliers: Floats, floor: Floats) -> Floats:
    """The inequalities' normals, weighted by their multipliers. For every clustering, sum(push * Z) >= 0."""
    push = floor.copy()
    for c in range(len(cuts)):
        _lean(push, cuts[c], multipliers[c])
    return push


@kernel
def _lean(z: Floats, cut: Cuts, step: float) -> None:
    """Add `step` times the cut's symmetric inward normal to z."""
    i = cut[0]
    z[i, i] += step
    for a in range(1, len(cut)):
        if cut[a] >= 0:
            z[i, cut[a]] -= step / 2
            z[cut[a], i] -= step / 2
            for b in range(1, a):
                z[cut[a], cut[b]] += step / 2
                z[cut[b], cut[a]] += step / 2
