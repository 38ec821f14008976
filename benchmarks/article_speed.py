"""Article extraction against trafilatura, in CPU time from bytes to text and metadata, on the same pages.

python -m benchmarks.article_speed FOLDER_OF_HTML_FILES
"""

import argparse
import time
from collections.abc import Callable
from pathlib import Path
from zoneinfo import ZoneInfo

import trafilatura

from gleanery.page.parse import Page, parse_page
from gleanery.project.domain_files import load_domain
from gleanery.readers.articles.published import PageClock
from gleanery.readers.articles.read import read_news_page
from gleanery.readers.articles.vocabulary import compile_vocabulary


def milliseconds_a_page(extract: Callable[[bytes], object], pages: list[bytes]) -> float:
    extract(pages[0])  # imports and compiled patterns
    started = time.process_time()
    for page in pages:
        extract(page)
    return 1000 * (time.process_time() - started) / len(pages)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    pages = [path.read_bytes() for path in sorted(parser.parse_args().folder.glob("*.html"))]
    if not pages:
        parser.error("the folder has no .html files")
    words, clock = compile_vocabulary(load_domain("news")), PageClock(ZoneInfo("Asia/Shanghai"))

    def ours(body: bytes) -> object:
        page = parse_page(body)
        return read_news_page(page, words, clock) if isinstance(page, Page) else None

    own = milliseconds_a_page(ours, pages)
    print(f"gleanery: {own:.1f} ms a page over {len(pages)} pages")
    peers: dict[str, Callable[[bytes], object]] = {
        "trafilatura": lambda body: trafilatura.bare_extraction(body, with_metadata=True, include_comments=False),
        "trafilatura, fast and text only": lambda body: trafilatura.extract(body, fast=True, include_comments=False),
    }
    for name, extract in peers.items():
        peer = milliseconds_a_page(extract, pages)
        print(f"{name}: {peer:.1f} ms a page, {peer / own:.1f} times as long")


if __name__ == "__main__":
    main()
