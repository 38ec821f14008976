"""Time the `stories` step on a growing archive of invented articles: `python -m benchmarks.stories FOLDER`.

Each stage runs in a process of its own, so that its peak memory is its own and the libraries that it loads count.
The peer is the least that any method must do: cutting the same articles into words.
"""

import multiprocessing
import resource
import time
from collections.abc import Callable, Iterator
from datetime import UTC, datetime, timedelta
from functools import partial
from itertools import accumulate
from pathlib import Path
from random import Random

import click

from gleanery.crawl.summary import CrawlMode, CrawlStatus, CrawlSummary
from gleanery.domain.sighting import Fact, Sighting, Value
from gleanery.observations.observe import observe
from gleanery.project.folder import load_project
from gleanery.steps.stories import group_stories
from gleanery.text.segments import segment

FIRST_DAY = datetime(2024, 3, 1, tzinfo=UTC)
POLLED = 5
SECTIONS = 10


def invented(numbers: range) -> Iterator[dict[str, Value]]:
    """400 words each: common ones, those of a section, and those of an event that four articles report."""
    random = Random(0)
    words = ["".join(random.choices("abcdefghiklmnoprtuvw", k=7)) for _ in range(60_000)]
    common = list(accumulate(1 / rank for rank in range(1, len(words) + 1)))
    for number in numbers:
        random, event = Random(number), Random(number // 4)
        section = event.randrange(SECTIONS)
        subject = [word.title() for word in event.sample(words, 8)] + event.sample(words, 30)
        body = random.choices(words, cum_weights=common, k=260) + random.choices(subject, k=100)
        body += random.choices(words[1000 + section : 4000 : SECTIONS], k=40)
        random.shuffle(body)
        at = FIRST_DAY + timedelta(minutes=number)
        yield {"title": " ".join(body[:8]), "text": " ".join(body), "section": f"S{section}", "published_at": at}


def feed(root: Path, numbers: range) -> None:
    project = load_project(root)
    at = FIRST_DAY + timedelta(minutes=numbers.stop)
    crawl = CrawlSummary(numbers.stop, CrawlMode.POLL, CrawlStatus.COMPLETE, at, at, version=str(numbers))
    sightings = (
        Sighting("article", str(number), None, "", "", at, {name: Fact(each, "", "") for name, each in values.items()})
        for number, values in zip(numbers, invented(numbers), strict=True)
    )
    observe(project, project.partition("all/wire"), crawl, sightings, "1", lambda connection: [])


def group(root: Path) -> float:
    project = load_project(root)
    began = time.process_time()
    group_stories(project)
    return time.process_time() - began


def cut(numbers: range) -> float:
    texts = [str(values["text"]) for values in invented(numbers)]
    began = time.process_time()
    for text in texts:
        segment(text)
    return time.process_time() - began


def _measured(stage: Callable[[], float | None]) -> tuple[float | None, int]:
    return stage(), resource.getrusage(resource.RUSAGE_SELF).ru_maxrss // 1024


@click.command()
@click.argument("root", metavar="FOLDER", type=click.Path(path_type=Path))
@click.option("--articles", default=20_000, show_default=True)
def main(root: Path, articles: int) -> None:
    (root / "sites").mkdir(parents=True)
    (root / "sites" / "wire.yaml").write_text("domain: news\nstart: [http://wire.example/]", encoding="utf-8")
    stages: dict[str, Callable[[], float | None]] = {
        "feed the archive": partial(feed, root, range(articles)),
        "peer: segment the archive": partial(cut, range(articles)),
        "group the archive": partial(group, root),
        "nothing new": partial(group, root),
        "feed a poll": partial(feed, root, range(articles, articles + POLLED)),
        f"group {POLLED} new articles": partial(group, root),
    }
    with multiprocessing.get_context("spawn").Pool(1, maxtasksperchild=1) as pool:
        for name, stage in stages.items():
            seconds, peak_mb = pool.apply(_measured, [stage])
            if seconds is not None:
                print(f"{name}: {seconds:.3f} CPU-s, {peak_mb} MB", flush=True)
    print(f"store: {sum(path.stat().st_size for path in (root / 'data' / 'news').rglob('*.*')) >> 20} MB")


if __name__ == "__main__":
    main()
