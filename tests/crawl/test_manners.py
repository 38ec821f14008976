import asyncio
import shutil
import ssl
import subprocess
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest

from gleanery.crawl.engine import crawl
from gleanery.crawl.http.connection import Connection
from gleanery.crawl.http.fetcher import Fetcher
from gleanery.crawl.http.pace import Pace
from gleanery.crawl.http.scope import CrawlScope
from gleanery.crawl.http.tls import tls_context
from gleanery.crawl.request import Request
from gleanery.crawl.standalone_fetch import fetch_one, open_session
from gleanery.crawl.store import open_store
from gleanery.crawl.summary import CrawlStatus
from gleanery.demo.server import Response
from gleanery.errors import GleaneryError, InputError
from gleanery.project.crawl_settings import CrawlSettings
from gleanery.state.database import open_state
from gleanery.state.hosts import SharedHosts


def listing(rig, count):
    return {"/": rig.links("record", *(f"/{n}" for n in range(count))), "*": lambda asked: f"<p>{asked.path}</p>"}


def test_robots_txt_is_obeyed_behind_a_byte_order_mark_and_a_redirect(rig):
    rig.pages = listing(rig, 3) | {"/robots.txt": "\ufeffUser-agent: *\nDisallow: /1"}
    rig.pages["/2"] = Response("", 302, headers={"Location": "/1"})
    summary = rig.crawl()
    assert (sorted(rig.paths), summary.status, summary.skipped) == (["/", "/0", "/2"], CrawlStatus.COMPLETE, 2)
    assert "Gleanery/" in rig.asked[0].headers["user-agent"]


@pytest.mark.parametrize(
    ("robots", "status"),
    [
        (Response("User-agent: *\nDisallow: /", 403), CrawlStatus.COMPLETE),
        (Response("", 500), CrawlStatus.FAILED),
        ("User-agent: gleanery\nDisallow: /\n\nUser-agent: *\nAllow: /", CrawlStatus.BLOCKED),
    ],
)
def test_a_4xx_robots_txt_allows_and_a_5xx_forbids(rig, robots, status):
    rig.pages = listing(rig, 1) | {"/robots.txt": robots}
    assert rig.crawl().status is status
    assert bool(rig.paths) == (status is CrawlStatus.COMPLETE)


def test_crawl_delay_holds_on_loopback_too(rig):
    rig.pages = listing(rig, 3) | {"/robots.txt": "User-agent: *\nCrawl-delay: 0.1"}
    assert rig.crawl().seconds >= 0.4


def test_a_hosts_pace_holds_across_partitions(rig, make_project):
    rig.pages = listing(rig, 3)
    site = f"domain: real_estate\ncities: {{a: {rig.url}/, b: {rig.url}/}}\ncrawl: {{delay_s: 0.06}}"
    project = make_project({"sites/site.yaml": site})

    def run(partition):
        with open_state(project.data) as state, open_store(partition) as store:
            return crawl(store, partition, rig.reader, state).fetched

    began = time.time()
    with ThreadPoolExecutor() as pool:
        assert list(pool.map(run, project.partitions.values())) == [4, 4]
    assert time.time() - began >= 0.06 * (len(rig.asked) - 1)


@pytest.mark.parametrize("connecting_s", [0.03, 0.07, 0.17])
def test_the_delay_counts_from_the_sending_however_slow_the_connection(serve, tmp_path, monkeypatch, connecting_s):
    url, sent_at, exchange = serve(lambda asked: Response("ok")), [], Connection.exchange
    monkeypatch.setattr(Connection, "exchange", lambda *a, **k: sent_at.append(time.time()) or exchange(*a, **k))

    async def fetch(hosts, wait_s):
        async def resolve(name):
            return await asyncio.sleep(wait_s, ["127.0.0.1"])

        fetcher = Fetcher(CrawlSettings(delay_s=0.1), CrawlScope([url]), hosts, None, resolve)
        await fetcher.fetch(Request(url))
        await fetcher.close()

    async def fetch_both(hosts):
        await asyncio.gather(fetch(hosts, connecting_s), fetch(hosts, 0))

    with open_state(tmp_path) as state:
        asyncio.run(fetch_both(SharedHosts(state)))
    assert sent_at[1] - sent_at[0] >= 0.1


def test_retry_after_is_waited_for(rig):
    rig.pages = {
        "/": lambda asked: "<p>x</p>" if len(rig.paths) > 1 else Response("", 429, headers={"Retry-After": "1"})
    }
    summary = rig.crawl()
    assert (summary.status, summary.seconds >= 1) == (CrawlStatus.COMPLETE, True)


def test_a_long_retry_after_ends_the_crawl_and_binds_the_next(rig):
    rig.pages = {"/": Response("", 429, headers={"Retry-After": "7200"})}
    assert "120 more minutes" in rig.crawl().reasons[0]
    assert (rig.crawl().status, rig.asked) == (CrawlStatus.FAILED, [])


def test_strain_slows_a_host_down(tmp_path):
    with open_state(tmp_path) as state:
        hosts, now = SharedHosts(state), time.time()
        pace = Pace(hosts, "host", delay_s=1)
        for _ in range(3):
            pace.note_strain()
        assert hosts.take_turn("host", now, 1) >= 8


def test_dead_links_never_slow_the_crawl(rig, monkeypatch):
    monkeypatch.setattr(Pace, "note_strain", lambda *_: pytest.fail("slowed down"))
    rig.pages = listing(rig, 40) | {"*": Response("", 404)}
    summary = rig.crawl()
    assert (summary.dead, summary.status) == (40, CrawlStatus.COMPLETE)


@pytest.mark.parametrize("wall", ["<i>blocked</i>", Response("", 403)])
def test_a_block_stops_the_site_and_keeps_its_pages(rig, wall):
    rig.configure("concurrency: 1")
    open_site = rig.pages = listing(rig, 40)
    rig.crawl()
    rig.pages = {"*": lambda asked: open_site["/"] if len(rig.paths) == 1 else wall}
    assert (rig.crawl().status, len(rig.data())) == (CrawlStatus.BLOCKED, 40)
    assert len(rig.paths) <= 5
    rig.pages = open_site
    assert rig.crawl().status is CrawlStatus.COMPLETE


def test_a_staff_login_behind_a_menu_does_not_stop_the_site(rig):
    rig.pages = listing(rig, 1) | {"/login": "<i>blocked</i>", "/list": rig.links("record", "/0")}
    rig.pages["/"] = rig.links("explore", "/login", "/list")
    assert (rig.crawl().status, rig.data()) == (CrawlStatus.COMPLETE, ["/0"])


def test_secrets_reach_the_start_host_and_nothing_else(rig, serve, monkeypatch):
    seen = []
    other = serve(lambda asked: seen.append(dict(asked.headers)) or Response("<p>other</p>"))
    rig.pages = {"/": lambda asked: rig.links("record", f"{other}/") + f"<p>{asked.headers['x-key']}</p>"}
    settings = "headers: {X-Key: '${KEY}'}, cookies: {user: '${KEY}'}"
    rig.configure(settings, f"hosts: ['{other}']")
    with pytest.raises(GleaneryError, match="Export KEY"):
        rig.crawl()
    monkeypatch.setenv("KEY", "open-sesame")
    rig.crawl()
    assert rig.asked[-1].headers["cookie"] == "user=open-sesame"
    assert rig.data() == ["[secret]", "other"]
    assert "open-sesame" not in repr(seen) + repr(rig.partition)


@pytest.mark.parametrize("setting", ['headers: {X: "a\\nb: c"}', "headers: {Host: x}", "proxy: 'socks5://x'"])
def test_a_setting_that_would_break_a_request_is_refused(rig, setting):
    with pytest.raises(InputError, match="line 3"):
        rig.configure(setting)


def test_requests_go_through_the_proxy(rig, serve, monkeypatch):
    seen = []

    def proxy(asked):
        seen.append((asked.target, asked.headers.get("proxy-authorization")))
        return Response("<p>by proxy</p>")

    monkeypatch.setenv("PASSWORD", "pass")
    rig.configure(f"proxy: '{serve(proxy).replace('//', '//user:${PASSWORD}@')}'")
    rig.crawl()
    assert (rig.asked, rig.data(), seen[-1]) == ([], ["by proxy"], (f"{rig.url}/", "Basic dXNlcjpwYXNz"))


def test_a_session_keeps_cookies_and_posts_in_the_pages_charset(rig):
    rig.pages = {"/": Response("", headers={"Set-Cookie": "id=7; Path=/; HttpOnly"}), "/find": "found"}
    with open_session(rig.url) as fetch:
        fetch(Request(rig.url))
        fetch(Request(f"{rig.url}/find", "POST", (("区", "洪 𠮷"),), "gb2312"))
    assert (rig.asked[-1].headers["cookie"], rig.asked[-1].fields("gb18030")) == ("id=7", {"区": "洪 𠮷"})
    with pytest.raises(GleaneryError, match="answers 404"):
        fetch_one(f"{rig.url}/nothing")


@pytest.mark.skipif(not shutil.which("openssl"), reason="openssl is not on PATH")
@pytest.mark.filterwarnings("ignore::DeprecationWarning")
def test_certificates_are_checked_and_old_tls_is_an_opt_in(tmp_path, monkeypatch):
    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            self.wfile.write(b"HTTP/1.1 200 OK\r\nContent-Length: 2\r\nConnection: close\r\n\r\nok")

    pem = tmp_path / "server.pem"
    make = "openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=test -days 1"
    options = ["-addext", "subjectAltName=IP:127.0.0.1", "-keyout", pem, "-out", pem]
    subprocess.run([*make.split(), *options], check=True, capture_output=True)
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.set_ciphers("DEFAULT:@SECLEVEL=0")
    context.minimum_version = context.maximum_version = ssl.TLSVersion.TLSv1
    context.load_cert_chain(pem)

    def get(is_legacy):
        tls_context.cache_clear()
        with open_session(url, CrawlSettings(legacy_tls=is_legacy, retries=0)) as fetch:
            return fetch(Request(url)).body

    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        server.socket, url = context.wrap_socket(server.socket, True), f"https://127.0.0.1:{server.server_port}/"
        threading.Thread(target=server.serve_forever, args=(0.02,), daemon=True).start()
        with pytest.raises(GleaneryError, match="certificate is not trusted"):
            get(is_legacy=True)
        monkeypatch.setenv("SSL_CERT_FILE", str(pem))
        with pytest.raises(GleaneryError, match="legacy_tls"):
            get(is_legacy=False)
        assert get(is_legacy=True) == b"ok"
        server.shutdown()
    tls_context.cache_clear()
