"""HTTP as its standards have it, against servers on loopback that send exact bytes."""

import asyncio
import select
import shutil
import socket
import socketserver
import ssl
import subprocess
import threading
from contextlib import ExitStack, suppress

import pytest

from gleanery.crawl.http import tls
from gleanery.crawl.http.cookies import CookieJar
from gleanery.crawl.http.direct import DirectTransport
from gleanery.crawl.http.fetcher import Fetcher
from gleanery.crawl.http.messages import FetchError
from gleanery.crawl.http.messages import Response as Fetched
from gleanery.crawl.http.response_parser import ResponseParser
from gleanery.crawl.http.scope import CrawlScope, may_lead_to, split_url
from gleanery.crawl.request import Request
from gleanery.crawl.standalone_fetch import open_session
from gleanery.demo.server import Response
from gleanery.errors import GleaneryError
from gleanery.project.crawl_settings import CrawlSettings
from gleanery.state.database import open_state
from gleanery.state.hosts import SharedHosts

SLOPPY = b"HTTP/1.0 200\nBad Header : \x00\xba\xe9\nno colon\nContent-Length: 2\n\nok"
needs_openssl = pytest.mark.skipif(not shutil.which("openssl"), reason="openssl is not on PATH")


@pytest.fixture
def listen():
    """Starts a server that hands each connection's socket to a function, and returns its port."""
    with ExitStack() as stack:

        def start(talk):
            class Handler(socketserver.BaseRequestHandler):
                def handle(self):
                    with suppress(OSError):
                        talk(self.request)

            server = stack.enter_context(socketserver.ThreadingTCPServer(("127.0.0.1", 0), Handler))
            server.daemon_threads = True
            threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
            stack.callback(server.shutdown)
            return server.server_address[1]

        yield start


@pytest.fixture
def secure_port(listen, tmp_path, monkeypatch):
    """A trusted server whose certificate names only 127.0.0.1."""
    pem = tmp_path / "server.pem"
    make = "openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=test -days 1"
    options = ["-addext", "subjectAltName=IP:127.0.0.1", "-keyout", pem, "-out", pem]
    subprocess.run([*make.split(), *options], check=True, capture_output=True)
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(pem)
    monkeypatch.setenv("SSL_CERT_FILE", str(pem))
    tls.tls_context.cache_clear()

    def talk(client):
        with context.wrap_socket(client, True) as secure:
            secure.sendall(b"HTTP/1.1 400 Leaked\r\n\r\n" if b"Proxy-" in secure.recv(9999) else SLOPPY)

    yield listen(talk)
    tls.tls_context.cache_clear()


def answering(answer):
    return lambda client: client.recv(9999) and client.sendall(answer)


def tunnel_to(port):
    def talk(client):
        if b"Basic dXNlcjpwLyM=" not in client.recv(9999):
            client.sendall(b"HTTP/1.1 407 Who\r\nContent-Length: 2\r\n\r\nno")
            return
        with socket.create_connection(("127.0.0.1", port)) as server:
            client.sendall(b"HTTP/1.0 200 Connection established\r\n\r\n")
            while data := (ready := select.select([client, server], [], [])[0][0]).recv(9999):
                (server if ready is client else client).sendall(data)

    return talk


def get(url, **settings):
    with open_session(url, CrawlSettings(retries=0, **settings)) as fetch:
        return fetch(Request(url)).body


def test_robots_txt_on_another_host_is_obeyed_and_gets_no_secret(rig, serve):
    seen = []
    other = serve(lambda asked: seen.append(dict(asked.headers)) or Response("User-agent: *\nDisallow: /1"))
    rig.configure("headers: {X-Key: open-sesame}")
    rig.pages = {"/": rig.links("record", "/0", "/1", f"{other}/2"), "*": lambda asked: f"<p>{asked.path}</p>"}
    rig.pages["/robots.txt"] = Response("", 301, headers={"Location": f"{other}/rules.txt"})
    rig.crawl()
    assert (rig.paths, len(seen)) == (["/", "/0"], 1)
    assert "open-sesame" not in repr(seen)


@pytest.mark.parametrize("host", ["10.0.0.5", "127.0.0.1:81", "127.1", "localhost.", "intranet", "inner.example"])
def test_robots_txt_cannot_lead_to_a_private_address(host, tmp_path, monkeypatch):
    """No socket is opened: the site's answers, the resolver and connecting are all mocks."""
    send = DirectTransport.send

    async def answer(self, origin, method, target, *rest):
        if origin.host != "site.example":
            return await send(self, origin, method, target, *rest)
        return Fetched(302, {"location": f"http://{host}/"}) if target == "/robots.txt" else Fetched(200, body=b"ok")

    async def resolve(name):
        return ["10.0.0.5"]

    monkeypatch.setattr(DirectTransport, "send", answer)
    monkeypatch.setattr(DirectTransport, "_open", lambda *_: pytest.fail("connected"))
    monkeypatch.setenv("no_proxy", "*")
    with open_state(tmp_path) as state:
        scope = CrawlScope(["http://site.example/"])
        fetcher = Fetcher(CrawlSettings(delay_s=0), scope, SharedHosts(state), resolve=resolve)
        assert asyncio.run(fetcher.fetch(Request("http://site.example/"))).body == b"ok"
    assert may_lead_to(scope.starts[0], split_url("https://cdn.example/")[0])


@pytest.mark.parametrize("lengths", [b"2\r\nContent-Length: 4", b"4\r\ncontent-length: 2", b"2, 4"])
def test_conflicting_lengths_are_an_error_and_equal_ones_are_not(lengths):
    message = b"HTTP/1.1 200 OK\r\nContent-Length: %s\r\n\r\nbody"
    with pytest.raises(FetchError, match="conflicting Content-Length"):
        ResponseParser(99).feed(message % lengths)
    (parser := ResponseParser(99)).feed(message % lengths.replace(b"2", b"4"))
    assert parser.response.body == b"body"


def test_cookies_of_one_name_on_two_paths_are_both_sent():
    jar, (origin, _) = CookieJar(), split_url("http://site.example/")
    jar.keep(origin, "/", ["id=outer; Path=/", "id=inner; Path=/app"])
    assert jar.header(origin, "/app/list", {"id": "preset", "a": "1"}) == "a=1; id=inner; id=outer"
    assert jar.header(origin, "/other", {}) == "id=outer"


@pytest.mark.parametrize(
    ("refresh", "text", "is_followed"),
    [
        ("0;url=/new", "", True),
        ("3; URL='new'", "<p>正在跳转</p>", True),
        ("3; url=/new", "<p>一条记录</p>" * 99, False),
        ("1800; url=/new", "session", False),
        ("5", "live", False),
        ("0; url=/", "itself", False),
    ],
)
def test_refresh_header_is_followed_when_it_is_a_redirect(rig, refresh, text, is_followed):
    rig.pages = {"/": Response(text, headers={"Refresh": refresh}), "/new": "moved"}
    assert get(f"{rig.url}/").decode() == ("moved" if is_followed else text)


def test_international_hosts_are_spelled_as_browsers_do():
    hosts = ["faß.de", "fass.de", "例子。中国", "ＡＢ_c.例子.cn"]
    spelled = ["xn--fa-hia.de", "fass.de", "xn--fsqu00a.xn--fiqs8s", "ab_c.xn--fsqu00a.cn"]
    assert [split_url(f"http://{host}/")[0].host for host in hosts] == spelled
    assert CrawlScope(["http://faß.de/"]).holds("http://xn--fa-hia.de/a")


def test_a_proxy_may_relay_sloppy_answers_and_its_407_is_a_wrong_password(rig, listen):
    assert get(rig.url, proxy=f"http://127.0.0.1:{listen(answering(SLOPPY))}") == b"ok"
    with pytest.raises(GleaneryError, match="password is wrong"):
        get(rig.url, proxy=f"http://user:bad@127.0.0.1:{listen(tunnel_to(None))}")


@needs_openssl
def test_https_is_tunnelled_and_checked_through_a_proxy(listen, secure_port):
    proxy = f"http://user:p%2F%23@127.0.0.1:{listen(tunnel_to(secure_port))}"
    assert get(f"https://127.0.0.1:{secure_port}/", proxy=proxy) == b"ok"
    with pytest.raises(GleaneryError, match="password is wrong"):
        get(f"https://127.0.0.1:{secure_port}/", proxy=proxy.replace("p%2F", "q"))
    for route in (proxy, None):
        with pytest.raises(GleaneryError, match="for another name, not for localhost"):
            get(f"https://localhost:{secure_port}/", proxy=route)


def test_a_server_that_hangs_up_in_the_handshake_may_need_legacy_tls(listen):
    port = listen(answering(b""))
    for route in (f"http://user:p%2F%23@127.0.0.1:{listen(tunnel_to(port))}", None):
        with pytest.raises(GleaneryError, match=r"handshake failed.*legacy_tls"):
            get(f"https://127.0.0.1:{port}/", proxy=route)


def test_a_certificate_file_that_cannot_be_used_is_named(monkeypatch, tmp_path):
    monkeypatch.setenv("SSL_CERT_FILE", str(tmp_path / "none.pem"))
    with pytest.raises(GleaneryError, match=r"none\.pem, which cannot be read"):
        tls.root_files()
