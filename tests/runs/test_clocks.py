"""A clock that jumps ahead or back. The jump is made in this process, where the site's server keeps the true time."""

import time
from datetime import UTC, datetime, timedelta
from email.utils import formatdate

import pytest

from gleanery.crawl.clock_check import former_lead
from gleanery.crawl.summary import CrawlMode, CrawlStatus, CrawlSummary
from gleanery.demo.server import Response
from gleanery.runs.batch import run_batch
from gleanery.runs.planning import scheduled_batches
from gleanery.state.backlog import BacklogEntry, Work
from gleanery.state.database import open_state
from gleanery.state.hosts import SharedHosts
from gleanery.steps.snapshots import prune_partition
from gleanery.warehouse.reading import connect

YEAR, HOUR = timedelta(days=365), timedelta(hours=1)
true_time = time.time


def shift_clock(patch, by):
    class Shifted(datetime):
        @classmethod
        def now(cls, tz=None):
            return datetime.now(tz) + by

    patch.setattr("time.time", lambda: true_time() + by.total_seconds())
    patch.setattr("gleanery.crawl.engine.datetime", Shifted)
    patch.setattr("gleanery.crawl.run.final_status.datetime", Shifted)


def test_dates_from_a_clock_that_ran_ahead_are_corrected(serve, make_project, monkeypatch):
    addresses = ["中山路1号"]

    def site(asked):
        rows = f"<tr><td>翠湖花园<td>{addresses[-1]}<tr><td>金桂苑<td>解放路2号"
        page = f"<table><tr><th>项目名称<th>项目地址{rows}</table>"
        return Response(page, 200 if asked.path == "/" else 404, headers={"Date": formatdate(true_time(), usegmt=True)})

    project = make_project({"sites/b.yaml": f"domain: real_estate\nstart: [{serve(site)}/]\ncrawl: {{delay_s: 0.01}}"})

    def run():
        results = list(run_batch(project, project.select(), Work.CRAWL, "test"))
        assert not any(result.failure for result in results)
        addresses.append(f"中山路{len(addresses) + 1}号")
        return results[0].checks[0].description

    began = datetime.now(UTC)
    assert "clock" not in run()
    with monkeypatch.context() as patch:
        shift_clock(patch, YEAR)
        assert "clock is 365 days ahead" in run()
        assert prune_partition(project, project.select()[0]).bodies == 0
    assert scheduled_batches(project, (), datetime.now(UTC))
    assert "clock" not in run()
    with connect(project) as connection:
        query = "select address, valid_from from real_estate.project_history where project_name = '翠湖花园' order by 2"
        rows = connection.execute(query).fetchall()
    assert [address for address, _ in rows] == addresses[:3]
    assert all(began < at < datetime.now(UTC) for _, at in rows)


@pytest.mark.parametrize(
    ("lead_then", "lead_now", "expected"),
    [(8, 0, 8), (0, -8, None), (0, 0, None), (0, None, None), (None, 0, 7), (None, -8, None), (11, 3, 8)],
)
def test_only_the_sites_clock_shows_which_of_two_times_was_wrong(lead_then, lead_now, expected):
    def crawl(at, lead_h):
        return CrawlSummary(1, CrawlMode.FULL, CrawlStatus.COMPLETE, at, at, clock_lead_s=lead_h and lead_h * 3600)

    now = datetime(2025, 3, 1, tzinfo=UTC)
    lead = former_lead([crawl(now, lead_now), crawl(now + 7 * HOUR, lead_then)], now + 7 * HOUR)
    assert (lead and round(lead / HOUR)) == expected


def test_a_clock_set_back_lengthens_no_wait(tmp_path):
    now = time.time()
    earlier = now - 8 * 3600
    with open_state(tmp_path) as state:
        hosts = SharedHosts(state)
        hosts.hold("asked.example", now + 600)
        assert hosts.take_turn("paced.example", now, 1) == 0
        assert hosts.take_turn("paced.example", earlier, 1) == pytest.approx(1)
        assert hosts.take_turn("asked.example", earlier, 1) == pytest.approx(600, abs=5)
    assert BacklogEntry(begun=Work.CRAWL, begun_at=now).owed(earlier) is Work.CRAWL
