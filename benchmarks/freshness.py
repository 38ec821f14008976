"""How soon a new article is found, through the real daemon: python -m benchmarks.freshness"""

import statistics
import time
from dataclasses import replace
from functools import partial
from pathlib import Path
from random import Random
from tempfile import TemporaryDirectory

import click

from benchmarks.live import Up, wait_until
from gleanery.demo.news.samples import news_sites
from gleanery.demo.project import sample_project
from gleanery.demo.sample import Sample
from gleanery.project.folder import Project, load_project
from gleanery.search.service import search

PATIENCE_S = 300


@click.command()
@click.option("--articles", default=20, show_default=True)
def main(articles: int) -> None:
    """Publishes one article at a time on three invented sites, at a random moment after the last was found."""
    random, sites = Random(1), news_sites()
    polled = partial(replace, settings={"poll": {"min_s": 5, "max_s": 10}})
    with TemporaryDirectory() as scratch:
        root = Path(scratch)
        with sample_project(root, [polled(Sample(name, "news", site)) for name, site in sites.items()]), Up(root):
            project, delays = load_project(root), []
            if not wait_until(project.warehouse_path.exists, PATIENCE_S):
                raise click.ClickException("The first crawl did not end.")
            for number in range(articles):
                time.sleep(random.uniform(0, 5))
                mark = f"XZ{number + 7000}"
                random.choice(list(sites.values())).room.publish().title += mark
                began = time.monotonic()
                if not wait_until(partial(_is_found, project, mark), PATIENCE_S, every_s=0.2):
                    raise click.ClickException(f"Article {number + 1} was never found.")
                delays.append(time.monotonic() - began)
    click.echo(f"median {statistics.median(delays):.1f} s, worst {max(delays):.1f} s of {len(delays)}")


def _is_found(project: Project, mark: str) -> bool:
    return bool(search(project, mark).hits)


if __name__ == "__main__":
    main()
