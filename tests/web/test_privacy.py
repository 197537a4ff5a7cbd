import base64
import logging
import re
import time
from urllib.parse import quote

import pytest
import requests
from click.testing import CliRunner

from lloydlab.cli.server import owners, token
from lloydlab.errors import BadInput
from lloydlab.web.routing import ROUTES
from lloydlab.workspace import datasets, housekeeping
from lloydlab.workspace.config import load
from lloydlab.workspace.owners import digest, local_token
from tests.live import Client, Server

SECRET = "name,x,y\nZebulon,1,2\nb,2,5\nc,4,1\nd,9,9\n"


def basic(name, password):
    return "Basic " + base64.b64encode(f"{name}:{password}".encode()).decode()


def test_no_route_gives_a_stranger_anything(user, refused):
    dataset = user.upload()
    ids = {"datasets": dataset, "sessions": user.session(dataset), "jobs": user.post(f"datasets/{dataset}/elbow")["id"]}
    stranger = user.stranger()
    routes = [route for route in ROUTES if "<id>" in route.rule]
    assert len(routes) > 30
    for route in routes:
        path = route.rule.removeprefix("/api/").replace("<id>", ids[route.rule.split("/")[2]]).replace("<int:n>", "0")
        body = {"name": "mine"} if route.method == "PATCH" else {}
        query = (
            "?column=species"
            if path.endswith(("distribution", "cross-table", "outcome", "levels", "colouring"))
            else ""
        )
        refused(stranger.ask(route.method, path + query, body), 404)
    refused(stranger.ask("POST", "sessions", {"dataset_id": dataset, "k": 2}), 404)
    refused(stranger.send(SECRET, path="assignments", session_id=ids["sessions"]), 404)
    assert stranger.get("datasets") == []
    assert [listed["id"] for listed in user.get("datasets")] == [dataset]


def test_a_shared_link_is_read_only_and_can_be_revoked(user, refused):
    session = user.session()
    key = user.post(f"sessions/{session}/share")["share"]
    viewer = user.stranger()
    seen = viewer.get(f"sessions/{key}")
    assert (seen["id"], seen["is_owner"], seen["share"]) == (key, False, None)
    assert viewer.run(key) == user.run(session)
    job = viewer.post(f"sessions/{key}/elbow")["id"]
    assert viewer.get(f"jobs/{job}?session={key}")["id"] == job
    refused(viewer.ask("DELETE", f"jobs/{job}"), 404)
    refused(viewer.ask("DELETE", f"datasets/{seen['dataset_id']}"), 404)
    for method, path in (("PATCH", ""), ("DELETE", ""), ("POST", "/share"), ("DELETE", "/share")):
        refused(viewer.ask(method, f"sessions/{key}{path}", {}), 403, "read-only")
    user.call("DELETE", f"sessions/{session}/share")
    refused(viewer.ask("GET", f"sessions/{key}/iterations/0"), 404)
    refused(viewer.ask("GET", f"jobs/{job}?session={key}"), 404)
    assert user.post(f"sessions/{session}/share")["share"] != key


def test_a_link_to_a_sample_just_works(user, refused):
    session = user.session(user.post("samples/iris")["id"])
    assert user.stranger().run(session) == user.run(session)
    refused(user.stranger().ask("DELETE", f"sessions/{session}"), 403)


def test_a_token_stands_for_the_cookie_until_it_is_revoked(user, refused):
    dataset = user.upload()
    script = user.stranger(Authorization=f"Bearer {user.post('tokens')['token']}")
    assert script.get(f"datasets/{dataset}")["n_rows"] == 150
    user.call("DELETE", "tokens")
    refused(script.ask("GET", "datasets"), 401, "revoked")


def test_the_local_token_lasts_and_gathers_the_local_users_work(user, open_app):
    dataset = user.upload()
    link = f"/sign-in?token={local_token(user.store)}"
    assert user.client.get(link).status_code == 303
    with_cookies_cleared = open_app()
    assert link.endswith(local_token(with_cookies_cleared.store))
    with_cookies_cleared.client.get(link)
    assert with_cookies_cleared.get(f"datasets/{dataset}")["id"] == dataset


def test_two_servers_on_one_host_keep_their_own_cookies(tmp_path):
    with Server(tmp_path / "a", workers=1) as first, Server(tmp_path / "b", workers=1) as second:
        clients, cookies = [Client(first), Client(second)], requests.cookies.RequestsCookieJar()
        for client in clients:
            client.cookies = cookies
            client.get("/sign-in", params={"token": (client.server.data_dir / "token").read_text()})
            client.upload(SECRET)
        assert [len(client.call("GET", "datasets")) for client in clients] == [1, 1]


def test_the_cookie_of_an_earlier_release_still_owns_its_work(user):
    dataset, browser = user.upload(), user.stranger()
    user.store.write("UPDATE datasets SET owner = ?", digest("a" * 32))
    browser.client.set_cookie("lloydlab", "a" * 32)
    assert browser.get("datasets")[0]["id"] == dataset
    browser.client.set_cookie("lloydlab", "b" * 32)  # by such a release on another port
    assert browser.get("datasets")[0]["id"] == dataset


def test_only_named_sites_may_frame_and_only_what_needs_no_cookie(user, open_app):
    def ancestors(visitor, path):
        return visitor.client.get(path).content_security_policy.frame_ancestors

    assert ancestors(user, "/samples/iris") == "'none'"
    user = open_app(frame_ancestors="https://course.example, https://*.school.example:8443")
    dataset, sample = user.upload(), user.post("samples/iris")["id"]
    for path in "/samples/iris", f"/sessions/{user.session(sample)}":
        assert ancestors(user, path) == "https://course.example https://*.school.example:8443"
    for path in "/", "/sign-in", f"/datasets/{dataset}", f"/sessions/{user.session(dataset)}", "/api/samples":
        assert ancestors(user, path) == "'none'"


@pytest.mark.parametrize("sites", ["*", "course.example", "https://a.example; script-src *"])
def test_a_framing_site_must_be_an_origin(monkeypatch, sites):
    monkeypatch.setenv("LLOYDLAB_FRAME_ANCESTORS", sites)
    with pytest.raises(BadInput, match=r"LLOYDLAB_FRAME_ANCESTORS.*https://"):
        load()


def test_an_operator_recovers_anyones_work_and_the_browser_is_asked_first(user):
    dataset = user.upload(name="lost.csv")
    folder = ["--data-dir", str(user.store.root)]
    owner = re.match(r"(\w+) .*'lost.csv'", CliRunner().invoke(owners, folder).output)[1]
    issued = CliRunner().invoke(token, [owner, *folder]).output.strip()
    browser = user.stranger()
    assert "Continue" in browser.client.get(f"/sign-in?token={issued}").text
    assert browser.get("datasets") == []
    browser.client.post("/sign-in", data={"token": issued})
    assert browser.get("datasets")[0]["id"] == dataset


def test_deleting_removes_the_rows_from_the_disk(user):
    def on_disk():
        return any(b"Zebulon" in path.read_bytes() for path in user.store.root.rglob("*") if path.is_file())

    dataset = user.upload(SECRET, name="Zebulon.csv")
    user.run(user.session(dataset, k=2, name="Zebulon"))
    assert on_disk()
    user.call("DELETE", f"datasets/{dataset}")
    assert not on_disk()
    assert dataset not in user.store.cache.dataset_ids()


def test_nothing_expires_unless_a_retention_time_is_set(user, open_app):
    old, new = user.upload(), user.upload()
    user.store.write("UPDATE datasets SET used_at = ? WHERE id = ?", time.time() - 31 * 86_400, old)
    housekeeping.tidy(user.store)
    assert len(user.get("datasets")) == 2
    housekeeping.tidy(open_app(retention_days=30).store)
    assert [dataset["id"] for dataset in user.get("datasets")] == [new]


@pytest.mark.parametrize(
    "headers",
    [
        {"Sec-Fetch-Site": "cross-site"},
        {"Sec-Fetch-Site": "same-site"},
        {"Origin": "http://localhost:9"},
        {"Origin": "null"},
    ],
)
def test_another_site_cannot_post(user, refused, headers):
    refused(user.stranger(**headers).send(SECRET), 403, "Another site")


def test_only_known_host_names_are_answered(open_app, refused):
    user = open_app(hosts="lab.example, Other.example")
    for host in ("localhost:8000", "127.0.0.1", "[::1]:8000", "lab.example", "other.example:81"):
        assert user.stranger(Host=host).get("datasets") == []
    for host in ("rebound.example", "localhost.rebound.example", "127.0.0.1.rebound.example"):
        refused(user.stranger(Host=host).ask("GET", "datasets"), 400, "LLOYDLAB_HOSTS")


@pytest.mark.parametrize("path", ["/tools/k/", "/"])
def test_behind_a_tls_proxy_that_keeps_or_strips_the_prefix(open_app, path):
    client = open_app(url="https://lab.example/tools/k").client
    page = client.get(path, headers={"Host": "lab.example"})
    assert '<base href="/tools/k/">' in page.text
    assert {"Secure", "HttpOnly", "Path=/tools/k", "SameSite=Lax"} <= set(page.headers["Set-Cookie"].split("; "))
    assert client.post(f"{path}api/samples/iris", headers={"Origin": "https://lab.example"}).status_code == 201


def test_a_password_guards_everything_but_the_health_check(open_app, refused):
    user = open_app(password="sésame")
    assert user.client.get("/healthz").status_code == 200
    assert user.client.get("/").headers["WWW-Authenticate"].startswith("Basic")
    refused(user.stranger(Authorization=basic("", "sesame")).ask("GET", "datasets"), 401, "password")
    member = user.stranger(Authorization=basic("anyone", "sésame"))
    dataset, issued = member.upload(), member.post("tokens")["token"]
    refused(user.stranger(Authorization=f"Bearer {issued}").ask("GET", "datasets"), 401, "password")
    assert user.stranger(Authorization=basic(issued, "sésame")).get("datasets")[0]["id"] == dataset


def test_a_file_name_stays_text_in_a_header(user):
    dataset = user.upload(SECRET)
    user.call("PATCH", f"datasets/{dataset}", {"name": 'größe";\r\nSet-Cookie: a=b.csv'})
    header = user.ask("GET", f"sessions/{user.session(dataset)}/export.csv").headers["Content-Disposition"]
    assert re.fullmatch(r"attachment; filename=\"[\w .()-]+\"; filename\*=UTF-8''gr%C3%B6%C3%9Fe[\w%.-]+", header)


@pytest.mark.parametrize("stem", ["ग्राहक", "ลูกค้า", "cafe\u0301", "مشتری\u200cها"])
def test_a_downloads_name_keeps_its_combining_marks(user, stem):
    session = user.session(user.upload(SECRET, name=f"{stem}.csv"))
    assert f"UTF-8''{quote(stem)}-" in user.ask("GET", f"sessions/{session}/export.csv").headers["Content-Disposition"]


def test_a_fault_of_ours_is_logged_without_the_cell_that_caused_it(user, refused, monkeypatch, caplog):
    monkeypatch.setattr(datasets, "read_table", lambda path, *_, **__: float(path.read_text()))
    with caplog.at_level(logging.DEBUG):
        response = user.send(SECRET)
    refused(response, 500, "log")
    assert "ValueError" in caplog.text
    assert "Zebulon" not in caplog.text + response.text
