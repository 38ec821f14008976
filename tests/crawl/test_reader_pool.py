import runpy
from functools import partial
from pathlib import Path

import pytest

from gleanery.crawl.run import reader_pool
from gleanery.crawl.summary import CrawlStatus

UNITS = [str(number) for number in range(20)]


def tiny_reader(version):
    """What a worker can unpickle: it cannot import this folder."""
    source = "[reader := run(path)['TinyReader'](), setattr(reader, 'version', version)][0]"
    names = {"run": runpy.run_path, "path": str(Path(__file__).with_name("conftest.py")), "version": version}
    return partial(eval, source, names)


@pytest.fixture
def site(rig, monkeypatch):
    for threshold in ("READING_S_BEFORE_WORKERS", "MIN_READING_SHARE"):
        monkeypatch.setattr(reader_pool, threshold, 0)
    monkeypatch.setattr(reader_pool, "MIN_PAGE_S", 1e-9)
    monkeypatch.setattr(reader_pool, "usable_cores", lambda: 2)
    rig.pages = {"/": rig.links("record", *(f"/{unit}" for unit in UNITS))} | {f"/{n}": f"<p>{n}</p>" for n in UNITS}
    return rig


def test_a_worker_reads_some_pages_and_the_result_is_the_same(site):
    assert site.crawl(make_reader=tiny_reader("1")).status is CrawlStatus.COMPLETE
    assert site.data() == UNITS
    assert site.reader.calls < 1 + len(UNITS)


@pytest.mark.parametrize("make_reader", [tiny_reader("2"), partial(int, "a worker that cannot start")])
def test_the_crawl_reads_alone_when_a_worker_fails_or_has_another_reader(site, make_reader):
    assert site.crawl(make_reader=make_reader).status is CrawlStatus.COMPLETE
    assert (site.data(), site.reader.calls) == (UNITS, 1 + len(UNITS))
