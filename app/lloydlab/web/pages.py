"""The pages. They hold no user's data: the browser fills them from the API."""

from flask import Blueprint, g, redirect, render_template, request
from werkzeug import Response

from lloydlab.analysis.choose_k.choice import MEASURES
from lloydlab.analysis.downloads import DOWNLOADS
from lloydlab.analysis.explain import distances
from lloydlab.analysis.plotting import palette
from lloydlab.engine.plan import STARTS
from lloydlab.errors import NotFound
from lloydlab.settings.clustering import ElbowOptions, PreparationSettings, Settings
from lloydlab.settings.fields import declared
from lloydlab.settings.reading import ReadOptions
from lloydlab.settings.shaping import AGGREGATES, FORMULAS, OPS
from lloydlab.settings.sql import SqlSettings
from lloydlab.web.guards import credential, owner, store
from lloydlab.workspace import datasets, owners

blueprint = Blueprint("pages", __name__)


def declarations() -> dict[str, object]:
    """What the page's forms, menus and colours follow from. static/js/lib/declared.js reads it."""
    forms = {"settings": Settings, "elbow": ElbowOptions, "reading": ReadOptions, "sql": SqlSettings}
    return {
        "forms": {form: [vars(setting) for setting in declared(kind).values()] for form, kind in forms.items()},
        "preparation": list(declared(PreparationSettings)),
        "max_distance_rows": distances.MAX_ROWS,
        "starts": STARTS,
        "ops": list(OPS.items()),
        "formulas": list(FORMULAS.items()),
        "aggregates": list(AGGREGATES.items()),
        "measures": list(MEASURES.items()),
        "downloads": [
            {"name": name, "title": each.title, "line": each.line} for name, each in DOWNLOADS.items() if each.is_listed
        ],
        "colours": palette.COLOURS,
        "symbols": palette.SYMBOLS,
        "themes": palette.THEMES,
        "templates": {theme: palette.template(theme) for theme in palette.THEMES},
    }


@blueprint.get("/healthz")
def health() -> dict[str, str]:
    store().rows("SELECT 1 FROM datasets LIMIT 1")
    return {"status": "ok"}


@blueprint.get("/")
def start() -> str:
    owner()  # The cookie comes with the page, so that the page's first requests cannot each be given their own.
    return render_template("start.html")


@blueprint.get("/<any(sessions, datasets, samples):kind>/<name>")
def workbench(kind: str, name: str) -> str:
    owner()
    return render_template("workbench.html")


@blueprint.route("/sign-in", methods=["GET", "POST"])
def sign_in() -> Response | str:
    """Make this browser a token's holder. Ask first: another site could send a visitor with its own token."""
    token, before = request.values.get("token", ""), owner()
    holder = owners.holder(store(), token)
    if holder is None:
        raise NotFound("That token was not issued here, or was revoked. The operator can issue one: `lloydlab token`.")
    if holder == owners.LOCAL and before == owners.digest(credential()):
        owners.hand_over(store(), before, holder)  # what the local user uploaded before they followed their link
    elif holder not in (before, owners.LOCAL) and request.method == "GET":
        return render_template("sign-in.html", token=token, has_work=bool(datasets.owned(store(), before)))
    g.cookie = token
    return redirect(f"{request.script_root}/", 303)
