"""A server that misbehaves at the level of bytes."""

import gzip
import socket
import socketserver
import struct
import threading
import time
import zlib
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

import pytest

from gleanery.crawl.engine import crawl
from gleanery.crawl.storage.listing import fetch_log
from gleanery.crawl.store import open_store
from gleanery.crawl.summary import CrawlStatus
from gleanery.crawl.walk import walk
from gleanery.demo.server import Response
from gleanery.errors import GleaneryError
from gleanery.state.database import open_state

COOKIE = "城市=沈阳".encode("gbk")


def reply(body=b"", *headers, status=b"200 OK"):
    return b"\r\n".join([b"HTTP/1.1 " + status, b"Content-Length: %d" % len(body), *headers, b"", body])


def data(name):
    return b"<p>%s</p>" % name.encode()


def reset(connection):
    connection.setsockopt(socket.SOL_SOCKET, socket.SO_LINGER, struct.pack("ii", 1, 0))
    connection.close()


def drip(connection):
    connection.sendall(b"HTTP/1.1 200 OK\r\nContent-Length: 9999\r\n\r\n")
    while True:
        connection.sendall(b" ")
        time.sleep(0.05)


def flood(connection):
    connection.sendall(b"HTTP/1.1 200 OK\r\n\r\n")
    while True:
        connection.sendall(b" " * 65536)


GZIP = b"Content-Encoding: gzip"
# Each path's answers in turn; the last is repeated. Every answer ends its connection without saying so.
RECOVERS = {
    "reset": [reset, reset, reply(data("reset"))],
    "busy": [reply(status=b"503 Busy"), reply(data("busy"))],
    "cut": [reply(data("cut"))[:-3], reply(data("cut"))],
    "cut-gzip": [reply(gzip.compress(data("wrong"))[:-6], GZIP), reply(data("cut-gzip"))],
    "cut-chunks": [b"HTTP/1.1 200 OK\r\nTransfer-Encoding: chunked\r\n\r\n2\r\n<p\r\n", reply(data("cut-chunks"))],
    "members": [reply(gzip.compress(b"<p>mem") + gzip.compress(b"bers</p>") + b"\0\0", GZIP)],
    "raw-deflate": [reply(zlib.compress(data("raw-deflate"))[2:-4], b"Content-Encoding: deflate")],
    "false-gzip": [reply(data("false-gzip"), GZIP)],
    "chunks": [b"HTTP/1.1 200 OK\r\nTransfer-Encoding: chunked\r\n\r\n3 \r\n<p>\r\na;x=1\r\nchunks</p>\r\n0\r\n\r\n"],
    "no-length": [b"HTTP/1.0 200 OK\r\n\r\n" + data("no-length")],
    "bare-lf": [b"HTTP/1.1 200 OK\nContent-Length: 14\n\n" + data("bare-lf")],
    "hints": [b"HTTP/1.1 103 Early Hints\r\nLink: </x>\r\n\r\n" + reply(data("hints"))],
    "too-long": [reply(data("too-long")) + b"\r\nstray"],
    "two-lengths": [reply(data("two-lengths"), b"Content-Length: 18")],
    "odd-headers": [reply(data("odd-headers"), b"no colon", b"X Y : \xba\xe9\x01", b"X-Fold: a", b" b", status=b"200")],
    "gbk": [reply(b"", b"Location: /found?k=\xba\xe9", b"Set-Cookie: " + COOKIE, status=b"302 Found")],
}
DIES = {"404": [reply(status=b"404 No")], "410": [reply(status=b"410 Gone")], "soft": [reply(b"<i>dead</i>")]}
FAILS = {
    "500": [reply(status=b"500 Oops")],
    "drip": [drip],
    "flood": [flood],
    "bomb": [reply(gzip.compress(bytes(3_000_000)), GZIP)],
    "loop": [reply(b"", b"Location: loop", status=b"302 Found")],
    "garbage": [b"\x00\x01 this is not HTTP\r\n\r\n"],
}


class Misbehaving(socketserver.BaseRequestHandler):
    def handle(self):
        with suppress(OSError, IndexError):
            asked = self.request.recv(65536)
            name = asked.split()[1].decode()[1:]
            everything = RECOVERS | DIES | FAILS
            if name == "found?k=%BA%E9" and COOKIE in asked:
                response = reply(data("gbk"))
            elif name in everything:
                response = everything[name][min(self.server.tries[name], len(everything[name]) - 1)]
                self.server.tries[name] += 1
            else:
                links = "".join(f'<a class="record" href="/{path}">' for path in everything)
                response = reply(status=b"404 No") if name else reply(links.encode())
            response(self.request) if callable(response) else self.request.sendall(response)


@pytest.fixture
def bad_server():
    with socketserver.ThreadingTCPServer(("127.0.0.1", 0), Misbehaving) as server:
        server.tries, server.daemon_threads = Counter(), True
        server.socket.listen(64)
        threading.Thread(target=server.serve_forever, args=(0.02,), daemon=True).start()
        yield server
        server.shutdown()


def test_every_fault_is_survived_and_a_healthy_site_is_unharmed(rig, bad_server, make_project):
    rig.pages = {"/": rig.links("record", *(f"/{n}" for n in range(30))), "*": lambda asked: f"<p>{asked.path}</p>"}
    start = f"http://127.0.0.1:{bad_server.server_address[1]}/"
    settings = "{timeout_s: 1.5, max_page_mb: 1, retries: 2}"
    project = make_project({"sites/bad.yaml": f"domain: real_estate\nstart: {start}\ncrawl: {settings}"})
    bad = project.partition("all/bad")
    with ThreadPoolExecutor() as pool, open_state(project.data) as state, open_store(bad) as store:
        healthy = pool.submit(rig.crawl)
        summary = crawl(store, bad, rig.reader, state)
        read = [value for visit in walk(store, bad, rig.reader) for value in visit.reading.extraction["data"]]
        log = {row["url"].removeprefix(start): row for row in fetch_log(store)}
    assert read == list(RECOVERS)
    assert {name for name, row in log.items() if row["result"] == "dead"} == set(DIES)
    assert {name for name, row in log.items() if row["result"] == "failed"} == set(FAILS)
    assert log["gbk"]["redirects"] == [f"{start}found?k=%BA%E9"]
    assert [bad_server.tries[name] for name in ("404", "500", "bomb")] == [1, 3, 1]
    assert (summary.status, summary.failed) == (CrawlStatus.INCOMPLETE, len(FAILS))
    assert (healthy.result().status, len(rig.data())) == (CrawlStatus.COMPLETE, 30)


def test_an_unreachable_site_fails_with_its_cause(rig):
    with socket.socket() as unused:
        unused.bind(("127.0.0.1", 0))
        rig.configure(start=f"http://127.0.0.1:{unused.getsockname()[1]}/")
        summary = rig.crawl()
    assert summary.status is CrawlStatus.FAILED
    assert "connection refused" in summary.reasons[0]


def test_an_outage_ends_the_crawl_and_keeps_the_last_pages(rig):
    rig.pages = {"/": rig.links("record", *(f"/{n}" for n in range(60))), "*": lambda asked: f"<p>{asked.path}</p>"}
    rig.crawl()
    start = rig.pages["/"]
    rig.pages = {"*": lambda asked: start if len(rig.paths) == 1 else Response("", 503)}
    rig.configure("retries: 0")
    summary = rig.crawl()
    assert (summary.status, len(rig.data())) == (CrawlStatus.INCOMPLETE, 60)
    assert "stopped answering" in summary.reasons[0]
    assert len(rig.paths) < 30


def test_a_full_disk_stops_the_crawl_and_the_next_run_finishes_it(rig):
    rig.pages = {"/": rig.links("record", *(f"/{n}" for n in range(300))), "*": lambda asked: f"<p>{asked.path}</p>"}
    with (
        pytest.raises(GleaneryError, match="Free some disk space"),
        open_state(rig.project.data) as state,
        open_store(rig.partition) as store,
    ):
        store.connection.execute("pragma max_page_count = 75")
        crawl(store, rig.partition, rig.reader, state)
    summary = rig.crawl()
    assert (summary.number, summary.status, len(rig.data())) == (1, CrawlStatus.COMPLETE, 300)
    assert len(rig.paths) < 300
