"""What one new article costs `make_articles`, in CPU time, on archives of different sizes.

python -m benchmarks.article_polls [ARTICLES ...]
"""

import sys
import tempfile
import time
from pathlib import Path

from gleanery.crawl.summary import CrawlMode
from gleanery.demo.news.samples import invent_site
from gleanery.demo.news.wording import BEATS
from gleanery.demo.project import sample_project
from gleanery.demo.sample import Sample
from gleanery.project.folder import load_project
from gleanery.steps.articles import make_articles
from gleanery.steps.snapshots import crawl_partition

POLLS = 3


def measure(articles: int, root: Path) -> None:
    site = invent_site(0, per_section=articles // len(BEATS))
    with sample_project(root, [Sample("paper", "news", site, settings={"news": {"back_pages": articles}})]):
        project = load_project(root)
        [partition] = project.select()

        def seconds(mode: CrawlMode) -> float:
            crawl_partition(project, partition, mode)
            started = time.process_time()
            make_articles(project, partition)
            return time.process_time() - started

        first, polls = seconds(CrawlMode.FULL), []
        for _ in range(POLLS):
            site.room.publish()
            polls.append(seconds(CrawlMode.POLL))
    print(f"{articles:,} articles: {first:.2f} s after the first crawl, {min(polls):.2f} s after a poll")


if __name__ == "__main__":
    for size in map(int, sys.argv[1:] or ("100", "3000")):
        with tempfile.TemporaryDirectory() as folder:
            measure(size, Path(folder))
