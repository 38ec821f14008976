"""Invented records fed straight to the observation store, and a webhook on loopback."""

import json
import threading
from datetime import UTC, datetime, timedelta
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from types import SimpleNamespace

import pytest

from gleanery.alerts.outbox import past_alerts
from gleanery.alerts.rounds import raise_alerts
from gleanery.crawl.summary import CrawlMode, CrawlStatus, CrawlSummary
from gleanery.domain.sighting import Fact, Sighting, source_id
from gleanery.observations.observe import observe
from resources.instance import open_instance


class Feed:
    """Plays the extraction's part for one partition."""

    def __init__(self, project, key):
        self.project, self.partition, self.number = project, project.partition(key), 0

    def record(self, entity, key, parent=None, **values):
        parent_id = parent and parent.id
        facts = {name: Fact(value, name, str(value)) for name, value in values.items()}
        url = f"http://{self.partition.site.name}.example/{key}"
        record_id = source_id(self.partition, entity, parent_id, [key])
        return Sighting(entity, record_id, parent_id, "snapshot", url, datetime.now(UTC), facts)

    def crawl(self, *sightings, status="complete", is_rebuild=False):
        self.number += not is_rebuild
        at = datetime.now(UTC) - timedelta(hours=1) + timedelta(minutes=self.number)
        summary = CrawlSummary(self.number, CrawlMode.FULL, CrawlStatus(status), at, at, version=f"v{self.number}")
        observe(self.project, self.partition, summary, iter(sightings), str(is_rebuild), lambda connection: [])


@pytest.fixture
def feed():
    return Feed


@pytest.fixture
def told():
    """Run the step, and return the lines of the alerts that it raised, by watch."""
    known = set()

    def run(project):
        raise_alerts(project)
        alerts = [past.alert for past in past_alerts(project) if past.alert.key not in known]
        known.update(alert.key for alert in alerts)
        return {alert.subject: [item.text for item in alert.items] for alert in alerts if alert.kind != "trouble"}

    return run


@pytest.fixture
def hook():
    """Keeps what is posted to it. `answer(request)` gives the status and the JSON body."""
    found = SimpleNamespace(requests=[], answer=lambda request: (200, {"errcode": 0}))

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            body = self.rfile.read(int(self.headers["Content-Length"]))
            request = SimpleNamespace(path=self.path, headers=self.headers, body=body, json=json.loads(body))
            found.requests.append(request)
            status, answer = found.answer(request)
            self.send_response(status)
            self.send_header("Location", "/moved")
            self.end_headers()
            self.wfile.write(json.dumps(answer).encode())

        def do_GET(self):
            self.send_response(200)
            self.end_headers()

        def log_message(self, *arguments):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.02,), daemon=True).start()
        found.url, found.handler = f"http://127.0.0.1:{server.server_port}", Handler
        yield found
        server.shutdown()


@pytest.fixture(scope="session")
def instance(tmp_path_factory):
    """A Dagster instance with a project's settings. It takes seconds to create, so the tests share it."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("DAGSTER_HOME", "")  # restored afterwards, since opening sets it
        opened = open_instance(tmp_path_factory.mktemp("dagster"))
    with opened:
        yield opened
