import socket

import pytest
from starlette.responses import PlainTextResponse

from gleanery.errors import GleaneryError
from gleanery.portal.access import MAX_BODY_BYTES, MAX_GUESSES, Access, access_for, portal_url
from gleanery.portal.operator import routes
from gleanery.portal.routing import get, post

PASSWORD = "青竹 园:pass"


@pytest.fixture
def notes(monkeypatch):
    """What was posted to a form of the operator's."""
    posted = []

    def save(view):
        posted.append(view.form.text("note"))
        return view.redirect("/", "<b>已保存</b>")

    form = get("/operator/note", lambda view: PlainTextResponse(view.portal.csrf_token))
    monkeypatch.setattr(routes, "ROUTES", [form, post("/operator/note", save)])
    return posted


def test_a_change_needs_the_token_and_its_notice_shows_once(tmp_path, notes, serve_portal):
    client = serve_portal(tmp_path)
    for token in ({}, {"csrf": ""}, {"csrf": "猜"}):
        assert client.post("/operator/note", data={"note": "forged", **token}).status_code == 403
    form = {"note": "real", "csrf": client.get("/operator/note").text}
    assert "&lt;b&gt;已保存" in client.post("/operator/note", data=form, follow_redirects=True).text
    assert "已保存" not in client.get("/").text
    assert notes == ["real"]


def test_only_our_own_names_are_answered(tmp_path, serve_portal):
    client = serve_portal(tmp_path, Access(PASSWORD, frozenset({"data.example"})))
    ours = ("localhost:8000", "LOCALHOST", "127.0.0.1", "[::1]:8000", "data.example", "data.example.:443")
    others = ("other.example", "localhost.other.example", "127.0.0.1.other.example", "other.example@localhost", "")
    statuses = {host: client.get("/", headers={"Host": host}).status_code for host in (*ours, *others)}
    assert statuses == dict.fromkeys(ours, 200) | dict.fromkeys(others, 400)


def test_the_password_guards_the_operator_but_not_readers(tmp_path, notes, serve_portal):
    client = serve_portal(tmp_path, Access(PASSWORD))
    assert client.get("/").status_code == 200
    refused = client.get("/operator/note")
    assert (refused.status_code, refused.headers["WWW-Authenticate"][:5]) == (401, "Basic")
    assert client.get("/%6fperator/note").status_code == 401
    assert client.get("/operator/note", headers={"Authorization": "Basic ="}).status_code == 401
    token = client.get("/operator/note", auth=("anyone", PASSWORD)).text
    assert client.post("/operator/note", data={"csrf": token}).status_code == 401
    assert client.post("/operator/note", data={"csrf": token}, auth=("", PASSWORD)).status_code == 303


def test_a_proxied_request_needs_a_password_even_on_loopback(tmp_path, notes, serve_portal):
    client, guarded = serve_portal(tmp_path), serve_portal(tmp_path, Access(PASSWORD))
    for name in ("X-Forwarded-For", "X-Forwarded-Proto", "Forwarded", "Via", "X-Real-IP", "CF-Connecting-IP"):
        proxied = {name: "203.0.113.9"}
        refused = client.get("/operator/note", headers=proxied)
        assert (refused.status_code, "GLEANERY_PASSWORD" in refused.text) == (403, True)
        assert client.get("/", headers=proxied).status_code == 200
        assert guarded.get("/operator/note", headers=proxied, auth=("", PASSWORD)).status_code == 200
    with socket.create_connection(("127.0.0.1", client.base_url.port)) as line:
        line.sendall(b"GET /operator/note HTTP/1.0\r\nHost: localhost\r\n\r\n")
        assert line.makefile("rb").readline().split()[1] == b"403"


def test_guessing_the_password_is_slowed(tmp_path, notes, serve_portal):
    client = serve_portal(tmp_path, Access(PASSWORD))
    statuses = [client.get("/operator/note", auth=("", str(guess))).status_code for guess in range(MAX_GUESSES + 1)]
    assert statuses == [401] * MAX_GUESSES + [429]


def test_a_portal_that_others_can_reach_needs_a_password(monkeypatch, cli, tmp_path):
    monkeypatch.setenv("GLEANERY_PASSWORD", "short")
    monkeypatch.delenv("GLEANERY_PORTAL_HOSTS", raising=False)
    assert not any(access_for(host).host_names for host in ("127.0.0.1", "localhost", "::1"))
    for host in ("0.0.0.0", "::", ""):
        with pytest.raises(GleaneryError, match="GLEANERY_PASSWORD"):
            access_for(host)
    monkeypatch.setenv("GLEANERY_PORTAL_HOSTS", "Data.example, data")
    for command in ("portal", "up"):
        result = cli(command, "--project", tmp_path)
        assert (result.exit_code, "GLEANERY_PASSWORD" in result.stderr) == (1, True)
    monkeypatch.setenv("GLEANERY_PASSWORD", PASSWORD)
    assert access_for("127.0.0.1").host_names == {"data.example", "data"}
    assert [portal_url(host, 80) for host in ("0.0.0.0", "::")] == ["http://127.0.0.1:80", "http://[::1]:80"]


def test_a_taken_port_is_named(cli, tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        result = cli("portal", "--project", tmp_path, "--port", taken.getsockname()[1])
    assert (result.exit_code, "already in use. Choose another with --port." in result.stderr) == (1, True)


def test_large_requests_are_refused_before_they_are_read(tmp_path, notes, serve_portal):
    client = serve_portal(tmp_path)
    with socket.create_connection(("127.0.0.1", client.base_url.port)) as line:
        line.sendall(b"POST /operator/note HTTP/1.1\r\nHost: localhost\r\n")
        line.sendall(b"Content-Length: %d\r\n\r\n" % (MAX_BODY_BYTES + 1))
        assert line.makefile("rb").readline().split()[1] == b"413"
    assert client.post("/operator/note", content=iter([b"a=b"])).status_code == 411
    assert client.get("/search", params={"q": "x" * 9000}).status_code == 414
    broken = client.post("/operator/note", content=b"x", headers={"Content-Type": "multipart/form-data"})
    assert (broken.status_code, "could not be read" in broken.text) == (400, True)


def test_every_answer_carries_the_security_policy(tmp_path, serve_portal):
    client = serve_portal(tmp_path)
    for address in ("/", "/missing", "/api/tables", "/static/portal.css", "/static/..%2Fapp.py"):
        headers = client.get(address).headers
        assert headers["Content-Security-Policy"].startswith("default-src 'none'")
        assert headers["X-Content-Type-Options"] == "nosniff"


def test_an_empty_project_says_what_to_do_first(tmp_path, serve_portal):
    client = serve_portal(tmp_path)
    for address in ("/", "/search?q=a", "/products", "/news", "/records", "/records/real_estate/unit"):
        assert "Paste its address" in client.get(address).text
    assert client.get("/api/search?q=a").json()["hits"] == []
    assert "Nothing is published" in client.get("/api/stories").json()["error"]


def test_a_broken_site_file_is_shown_to_the_operator_only(tmp_path, serve_portal):
    (tmp_path / "sites").mkdir()
    (tmp_path / "sites/shop.yaml").write_text("domain: prodcts\nstart: [http://shop.example/]")
    assert "shop.yaml" in serve_portal(tmp_path).get("/").text
    assert "shop.yaml" not in serve_portal(tmp_path).get("/", headers={"Via": "1.1 proxy"}).text
    guarded = serve_portal(tmp_path, Access(PASSWORD))
    for address in ("/", "/operator/sites"):
        text = guarded.get(address).text
        assert "has a mistake" in text and "shop.yaml" not in text
