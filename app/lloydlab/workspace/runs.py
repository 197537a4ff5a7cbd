"""A dataset's sessions as a person tells them apart: by what changed, their names, and how well they fit."""

import json
from collections.abc import Iterator
from dataclasses import asdict, dataclass
from itertools import zip_longest

from lloydlab.analysis.explain.summaries import variance_explained
from lloydlab.analysis.validate.silhouette import silhouette
from lloydlab.formatting import counted, listed
from lloydlab.settings.clustering import Settings
from lloydlab.settings.fields import declared
from lloydlab.workspace import iterations, sessions, stepping
from lloydlab.workspace.sessions import Session
from lloydlab.workspace.store import Store

COUNTED = {"exclude_rows": "set aside", "only_rows": "chosen"}


@dataclass(frozen=True)
class Score:
    explained: float
    silhouette: float | None


@dataclass(frozen=True)
class Run:
    id: str
    heading: str
    """Its name, or its K and columns."""
    title: str
    """Its name, or all its settings."""
    change: str
    """From the session that was made before it."""
    cluster_names: list[str]
    """Those that are not the usual ones."""
    score: Score | None
    """Of the finished run, once it has been asked for."""
    created_at: float
    visited_at: float
    place: str
    is_shared: bool
    is_starred: bool
    is_kept: bool
    """Whether someone has named, starred or shared it."""


def of_dataset(store: Store, dataset_id: str) -> list[Run]:
    """The newest first."""
    found = sessions.of_dataset(store, dataset_id)
    return [
        Run(
            each.id,
            heading(each),
            each.name or ", ".join(_settings(each.settings)),
            "; ".join(_changes(earlier.settings, each.settings)) if earlier else "",
            list(filter(None, each.given_names)),
            Score(**json.loads(each.score)) if each.score else None,
            each.created_at,
            each.visited_at,
            each.place,
            each.share is not None,
            each.is_starred,
            each.is_kept,
        )
        for each, earlier in zip_longest(found, found[1:])
    ]


def heading(session: Session) -> str:
    features = session.settings.features or []
    return (
        session.name
        or f"K = {session.settings.k} on {listed(features) if len(features) < 3 else counted(len(features), 'column')}"
    )


def score(store: Store, session: Session) -> Score | None:
    """None for a thorough search that has not ended, which a mere list should not start."""
    last = iterations.latest(store, session, iterations.END)
    if session.settings.search == "thorough" and not iterations.answers(last, iterations.END):
        return None
    result = iterations.clustering(store, session, stepping.iteration(store, session, iterations.END))
    found = Score(variance_explained(result), silhouette(result).mean)
    store.write("UPDATE sessions SET score = ? WHERE id = ?", json.dumps(asdict(found)), session.id)
    return found


def _settings(s: Settings) -> Iterator[str]:
    start = s.init if isinstance(s.init, str) else "given centroids"
    yield from [f"K = {s.k}", start, f"seed {s.seed}", listed(s.features or [], 2)]
    for name, setting in declared(Settings).items():
        if name not in ("k", "init", "seed", "features") and (value := getattr(s, name)) != setting.default:
            yield name if isinstance(value, bool | list | dict) else f"{name}: {value}"


def _changes(before: Settings, after: Settings) -> Iterator[str]:
    for name, setting in declared(Settings).items():
        old, new = getattr(before, name), getattr(after, name)
        label = {"k": "K", "where": "filter", "features": ""}.get(
            name, (setting.label or name).lower().replace("_", " ")
        )
        if old == new or name == "scaled":
            continue
        if name in COUNTED:
            yield f"{counted(len(new), 'row')} {COUNTED[name]}" if new else "rows put back"
        elif name == "init":
            yield f"start {new}" if isinstance(new, str) else "centroids placed by hand"
        elif isinstance(new, list | dict):
            olds, news = (
                [f"{k} = {v}" for k, v in own.items()] if isinstance(own, dict) else list(map(str, own))
                for own in (old, new)
            )
            for word, these, others in ("with", news, set(olds)), ("without", olds, set(news)):
                if odd := [each for each in these if each not in others]:
                    yield " ".join(filter(None, [word, label, listed(odd)]))
        else:
            yield f"{label} {'on' if new else 'off'}" if isinstance(new, bool) else f"{label} {old} → {new}"
