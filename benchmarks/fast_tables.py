"""The templates' fast path against the table reader, on one site's pages: python -m benchmarks.fast_tables"""

import json
import lzma
from collections import Counter, defaultdict
from pathlib import Path
from time import process_time
from urllib.parse import urlsplit

import click

from gleanery.page.parse import Page, parse_page
from gleanery.project.domain_files import load_domain
from gleanery.tables.read import read_tables
from gleanery.tables.vocabulary import vocabulary_of
from gleanery.templates.fast_tables import FastTables


@click.command()
@click.option("--shared", type=click.Path(exists=True, path_type=Path), default="../shared", show_default=True)
def main(shared: Path) -> None:
    """Print, for each kind of page, how many were filled in, how much faster that was, and how many differ."""
    vocabulary = vocabulary_of(load_domain("real_estate", Path(), ()))
    fast = FastTables(vocabulary)
    counts: dict[str, Counter[str]] = defaultdict(Counter)
    with lzma.open(shared / "corpora" / "dongguan" / "pages.jsonl.xz", "rt", encoding="utf-8") as lines:
        for saved in map(json.loads, lines):
            page = parse_page(saved["body"].encode())
            assert isinstance(page, Page)
            filled_in, started = fast.filled_in, process_time()
            quick = fast.read(page)
            between = process_time()
            slow = read_tables(page, vocabulary)
            fast_us, slow_us = round((between - started) * 1e6), round((process_time() - between) * 1e6)
            differs = [(t, t.anchors, t.element) for t in quick] != [(t, t.anchors, t.element) for t in slow]
            is_filled_in = fast.filled_in > filled_in
            for kind in ("all", urlsplit(saved["url"]).path, *["filled in"] * is_filled_in):
                counts[kind].update(pages=1, filled_in=is_filled_in, differ=differs, fast_us=fast_us, slow_us=slow_us)
    for kind, count in counts.items():
        click.echo(
            f"{kind}: {count['pages']} pages, {count['filled_in']} filled in, {count['differ']} differ, "
            f"{count['slow_us'] / count['fast_us']:.1f} times as fast ({count['fast_us'] // count['pages']} µs a page)"
        )


if __name__ == "__main__":
    main()
