"""Who is asking, and whether they may: the host, the site, the password and the token, before any view runs."""

import ipaddress
import secrets
from contextlib import suppress
from datetime import timedelta
from typing import cast
from urllib.parse import urlsplit

from flask import Response, current_app, g, request
from werkzeug.datastructures import WWWAuthenticate
from werkzeug.exceptions import BadRequest, Unauthorized

from lloydlab.errors import Forbidden, LloydlabError
from lloydlab.workspace import owners, sessions
from lloydlab.workspace.store import Store, new_id

OLD_COOKIE = "lloydlab"  # Every server's, before format 3. It is read, but no longer set.
COOKIE_LIFE = timedelta(days=400)  # the most that browsers allow; each visit renews it
# Plotly sets styles inline. With nothing loadable from elsewhere, a style can neither run nor send anything.
HEADERS = {
    "Content-Security-Policy": (
        "default-src 'none'; script-src 'self'; style-src 'self' 'unsafe-inline'; img-src 'self' data: blob:; "
        "connect-src 'self'; form-action 'self'; base-uri 'self'; frame-ancestors 'none'"
    ),
    "Cache-Control": "no-store",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
}


def store() -> Store:
    return cast(Store, current_app.extensions["lloydlab"])


def owner() -> str:
    """Whoever the request's token or cookie stands for. A caller with neither is given a cookie."""
    if "owner" not in g:
        cookie = request.cookies.get(_cookie_name()) or request.cookies.get(OLD_COOKIE, "")
        g.cookie = cookie if len(cookie) >= len(new_id()) else new_id()
        g.owner = owners.holder(store(), g.cookie) or owners.digest(g.cookie)
    return cast(str, g.owner)


def credential() -> str:
    """The token or cookie that made the caller `owner()`."""
    return cast(str, g.get("token") or g.cookie)


def admit() -> None:
    if request.path == "/healthz":
        return
    _check_host()
    if request.method not in ("GET", "HEAD", "OPTIONS"):
        _check_site()
    _check_credentials()


def seal(response: Response) -> Response:
    for name, value in HEADERS.items():
        response.headers.setdefault(name, value)
    if ancestors := _frame_ancestors():
        response.content_security_policy.frame_ancestors = ancestors
    if "cookie" in g and (g.cookie != request.cookies.get(_cookie_name()) or response.mimetype == "text/html"):
        url = store().config.url
        # In another site's frame a browser keeps only a partitioned cookie, which is apart from the visitor's own.
        is_framed = bool(ancestors) and request.headers.get("Sec-Fetch-Dest") == "iframe"
        response.set_cookie(
            _cookie_name(),
            g.cookie,
            COOKIE_LIFE,
            path=request.script_root or "/",
            secure=request.is_secure or (url is not None and url.scheme == "https"),
            httponly=True,
            samesite="None" if is_framed else "Lax",
            partitioned=is_framed,
        )
    return response


def _cookie_name() -> str:
    """A browser has one set of cookies for all of a host's ports, so each data folder names its own."""
    return f"{OLD_COOKIE}-{store().id}"


def _frame_ancestors() -> str:
    """The sites that may frame this page, if it is one that needs no cookie: a sample, its sessions, a shared link."""
    sites, (kind, _, name) = store().config.frame_ancestors, request.path[1:].partition("/")
    with suppress(LloydlabError):
        if sites and (kind == "samples" or (kind == "sessions" and sessions.find(store(), name, ""))):
            return sites
    return ""


def _check_host() -> None:
    """DNS rebinding needs a name that its author controls, so an address is always safe and a name must be known."""
    config = store().config
    known = {"localhost", config.url and config.url.host, *config.hosts.lower().replace(",", " ").split()}
    with suppress(ValueError):
        name = urlsplit(f"//{request.host}").hostname or ""
        if name in known or ipaddress.ip_address(name):
            return
    raise BadRequest("This server does not answer to that host name. Its operator can add it to LLOYDLAB_HOSTS.")


def _check_site() -> None:
    """Browsers say where a request comes from. A script says nothing, and carries nobody else's cookie."""
    url = store().config.url
    ours = {request.host, urlsplit(str(url or "")).netloc or request.host}
    if site := request.headers.get("Sec-Fetch-Site"):
        foreign = site not in ("same-origin", "none")
    else:
        foreign = request.origin is not None and request.origin.partition("://")[2] not in ours
    if foreign:
        raise Forbidden("Another site sent this request. Open Lloydlab itself and try again.")


def _check_credentials() -> None:
    given, password = request.authorization, store().config.password
    if password:
        tried = given.password if given and given.type == "basic" else None
        if not secrets.compare_digest(owners.digest(tried or ""), owners.digest(password.get_secret_value())):
            challenge = WWWAuthenticate("basic", {"realm": "Lloydlab", "charset": "UTF-8"})
            raise Unauthorized("This server needs its password, with any user name.", www_authenticate=challenge)
    token = (given.token or given.username or "") if given else ""
    if token and (holder := owners.holder(store(), token)):
        g.owner, g.token = holder, token
    elif given and given.type == "bearer":
        message = "That token was not issued here, or was revoked. Make one on the start page."
        raise Unauthorized(message, www_authenticate=WWWAuthenticate("bearer"))
