"""Time searches among many articles: `python -m benchmarks.search FOLDER TEXTS.jsonl`.

Articles are sentences of the given texts (a `text` on each line) drawn at random, so words are as common as in real
news. Queries are drawn from the running text too, which favours the commonest and slowest words. The peer is a scan of
the same text with SQL's `instr`.
"""

import json
import re
import statistics
import time
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from datetime import UTC, datetime, timedelta
from pathlib import Path
from random import Random

import click

from gleanery.project.folder import Project, load_project
from gleanery.search.hits import Filters
from gleanery.search.index import IndexEntry, article_band, index_path, open_index
from gleanery.search.service import search
from gleanery.text.segments import segment

SITES, TOPICS, DAYS = 100, 10, 100
SENTENCES_PER_ARTICLE = (8, 32)
REPRINT_SHARE = 0.2
PEER_QUERIES = 5
FRESH_SCOPE = "news/all/fresh"


def invented_articles(sentences: Sequence[str], count: int) -> Iterator[IndexEntry]:
    """In the order of their publication, which ends now."""
    random, now = Random(1), datetime.now(UTC)
    for number in range(count):
        at, site = now - timedelta(days=DAYS) * (1 - number / count), f"site{random.randrange(SITES)}"
        body = random.choices(sentences, k=random.randint(*SENTENCES_PER_ARTICLE))
        yield IndexEntry(
            id=f"{number:020}",
            scope=f"news/all/{site}",
            kind="article",
            band=article_band(at.timestamp()),
            title=body[0][:24],
            body="".join(body),
            sites=[site],
            cities=["all"],
            dated_at=at,
            details={"url": f"http://{site}.example/{number}.html"},
        )


def build(project: Project, sentences: Sequence[str], count: int) -> None:
    random, started = Random(2), time.process_time()
    with open_index(project.data) as index:
        index.put(invented_articles(sentences, count))
        originals = (max(0, number - 50) if random.random() < REPRINT_SHARE else None for number in range(count))
        index.place(
            (f"{number:020}", [f"topic{random.randrange(TOPICS)}"], f"{original:020}" if original else None)
            for number, original in enumerate(originals)
        )
    print(f"indexing: {(time.process_time() - started) / count * 1000:.2f} CPU-ms an article")


def query_kinds(sentences: Sequence[str]) -> dict[str, Callable[[], tuple[str, Filters]]]:
    random, today = Random(3), datetime.now(UTC).date()
    running = [word for sentence in random.sample(sentences, 2000) for word in segment(sentence)]
    chinese = [word for word in running if len(word) > 1 and not word.isascii()]
    latin = [word for word in running if word.isascii()]

    def words(count: int) -> str:
        return " ".join(random.choices(chinese, k=count))

    def piece(shortest: int, longest: int) -> str:
        sentence, length = random.choice(sentences), random.randint(shortest, longest)
        start = random.randrange(max(1, len(sentence) - length))
        return _as_words(sentence[start : start + length])

    return {
        "one word": lambda: (words(1), Filters()),
        "two words": lambda: (words(2), Filters()),
        "three words": lambda: (words(3), Filters()),
        "one character": lambda: (random.choice(words(1)), Filters()),
        "any 3 to 6 characters": lambda: (piece(3, 6), Filters()),
        "a headline": lambda: (piece(12, 20), Filters()),
        "Latin word or number": lambda: (random.choice(latin), Filters()),
        "word and site": lambda: (words(1), Filters(site=f"site{random.randrange(SITES)}")),
        "word and topic": lambda: (words(1), Filters(topic=f"topic{random.randrange(TOPICS)}")),
        "word and dates": lambda: (words(1), Filters(since=today - timedelta(60), until=today - timedelta(30))),
    }


def _as_words(text: str) -> str:
    """Without brackets, since a cut may have taken half of a pair, which search refuses."""
    return re.sub("[()（）]", " ", text)


def add_and_find(project: Project, entry: IndexEntry) -> None:
    """What follows an article's fetch and extraction, until a search has it."""
    with open_index(project.data) as index:
        index.put([entry])
    if entry.id not in [hit.id for hit in search(project, _as_words(entry.title)).hits]:
        raise click.ClickException(f"{entry.title} was not found")


def timed(work: Callable[..., object], *arguments: object) -> tuple[float, float]:
    """CPU and wall time, in milliseconds."""
    cpu, wall = time.process_time(), time.perf_counter()
    work(*arguments)
    return (time.process_time() - cpu) * 1000, (time.perf_counter() - wall) * 1000


def report(name: str, times: Sequence[tuple[float, float]]) -> None:
    cpu, wall = (statistics.quantiles(column, n=20, method="inclusive") for column in zip(*times, strict=True))
    print(f"{name:24} {cpu[9]:10.1f} {cpu[18]:10.1f} {max(times)[0]:10.1f} {wall[18]:10.1f}", flush=True)


@click.command()
@click.argument("root", type=click.Path(path_type=Path))
@click.argument("texts", type=click.Path(exists=True, path_type=Path))
@click.option("--articles", default=200_000)
@click.option("--queries", default=50, help="Of each kind.")
def main(root: Path, texts: Path, articles: int, queries: int) -> None:
    """An index that ROOT already holds is used again."""
    lines = texts.read_text(encoding="utf-8").split("\n")
    sentences = [
        one for line in filter(None, lines) for one in re.findall(r"[^。\n]{8,200}。", json.loads(line)["text"])
    ]
    root.mkdir(parents=True, exist_ok=True)
    project = load_project(root)
    if not index_path(project.data).exists():
        build(project, sentences, articles)
    kinds = query_kinds(sentences)
    with open_index(project.data) as index:
        count, length = index.execute("select count(*), avg(length(body)) from content").fetchone()
        print(f"{count:,} articles of {length:.0f} characters, {index_path(project.data).stat().st_size / 1e6:.0f} MB")
        print(f"{'ms':24} {'CPU median':>10} {'CPU 95%':>10} {'CPU most':>10} {'wall 95%':>10}")
        scan = "select count(*) from content where instr(body, ?)"
        report(
            "peer: scan for one word",
            [timed(index.execute, scan, kinds["one word"]()[:1]) for _ in range(PEER_QUERIES)],
        )
    times = {name: [timed(search, project, *draw()) for _ in range(queries)] for name, draw in kinds.items()}
    for name, own in times.items():
        report(name, own)
    report("all queries", [pair for own in times.values() for pair in own])
    fresh = [
        replace(entry, id=f"fresh{entry.id}", scope=FRESH_SCOPE, title=f"快讯 {number}号")
        for number, entry in enumerate(invented_articles(sentences, queries))
    ]
    report("add one and find it", [timed(add_and_find, project, entry) for entry in fresh])
    with open_index(project.data) as index:
        index.remove(FRESH_SCOPE, index.digests(FRESH_SCOPE))


if __name__ == "__main__":
    main()
