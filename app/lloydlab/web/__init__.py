"""The pages and the JSON API."""

import atexit
from collections.abc import Iterable
from importlib import import_module
from wsgiref.types import StartResponse, WSGIApplication, WSGIEnvironment

from flask import Flask, request
from threadpoolctl import threadpool_limits

from lloydlab.analysis.precompile import precompile
from lloydlab.resources import folder
from lloydlab.web import assets, guards, openapi, pages, problems
from lloydlab.web.api import charts, datasets, downloads, drawing, jobs, results, sessions  # noqa: F401  They add the routes.
from lloydlab.web.routing import ROUTES
from lloydlab.web.uploads import FORM_BYTES, UploadRequest
from lloydlab.workspace import housekeeping, scheduler
from lloydlab.workspace.config import Config, load
from lloydlab.workspace.store import Store


def create_app(config: Config | None = None) -> Flask:
    """The app, by default with its settings from LLOYDLAB_* variables. On Linux, safe to build before a fork."""
    config = config or load()
    store = Store(config)
    atexit.register(scheduler.forgive, store)
    precompile()
    for module in "sklearn.decomposition", "sklearn.tree":  # Or each worker's first plot and report wait for them.
        import_module(module)
    threadpool_limits(1, "blas")  # Requests share the cores, and its threads spin while they wait for a busy one.

    app = Flask("lloydlab", static_folder=None, template_folder=folder("templates"))
    app.extensions["lloydlab"] = store
    app.request_class = UploadRequest
    app.config["MAX_CONTENT_LENGTH"] = config.max_upload_bytes + FORM_BYTES
    app.jinja_env.globals["asset"] = lambda name: f"{request.script_root}/static/{assets.version()}/{name}"

    app.jinja_env.globals["declared"] = pages.declarations()

    app.before_request(guards.admit)
    app.before_request(housekeeping.keeper(store))
    app.after_request(guards.seal)
    app.register_error_handler(Exception, problems.answer)
    app.register_blueprint(pages.blueprint)
    app.add_url_rule("/static/<version>/<path:name>", view_func=assets.serve)
    app.add_url_rule("/api/openapi.json", view_func=openapi.document)
    for route in ROUTES:
        app.add_url_rule(route.rule, route.name, route, methods=[route.method])
    if prefix := ((config.url and config.url.path) or "").rstrip("/"):
        app.wsgi_app = _under(prefix, app.wsgi_app)  # type: ignore[method-assign, assignment]
    return app


def _under(prefix: str, app: WSGIApplication) -> WSGIApplication:
    """Serve below a path prefix, whether the proxy passes it on or strips it."""

    def prefixed(environ: WSGIEnvironment, start_response: StartResponse) -> Iterable[bytes]:
        if f"{environ['PATH_INFO']}/".startswith(f"{prefix}/"):
            environ["PATH_INFO"] = environ["PATH_INFO"].removeprefix(prefix) or "/"
        environ["SCRIPT_NAME"] = prefix
        return app(environ, start_response)

    return prefixed
