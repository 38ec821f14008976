"""Reading one page from Python, with no project. A source is a path, a URL or bytes.

>>> import gleanery
>>> gleanery.read_tables("permits.html")[0]
"""

import os
import warnings
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from datetime import datetime
from typing import TypeVar
from zoneinfo import ZoneInfo

import pandas as pd

from gleanery.errors import InputError
from gleanery.omissions import collecting_omissions
from gleanery.project.domain_files import load_domain
from gleanery.project.names import checked_argument
from gleanery.project.site import check_timezone
from gleanery.readers.articles import vocabulary as news_words
from gleanery.readers.articles.kind import NewsPageKind
from gleanery.readers.articles.model import Article
from gleanery.readers.articles.published import PageClock
from gleanery.readers.articles.read import read_news_page
from gleanery.readers.offers import vocabulary as shop_words
from gleanery.readers.offers.model import Offer
from gleanery.readers.offers.read import read_shop_page
from gleanery.readers.sources import Source, open_source
from gleanery.tables.model import WebTable

_Given = str | os.PathLike[str] | bytes
_Result = TypeVar("_Result")


def read_tables(source: _Given) -> list[pd.DataFrame]:
    """The data tables of a page, picture, workbook, CSV, docx or PDF file.

    What was left unread is a warning. Every cell is text, so `0101` keeps its zero.
    `attrs` has the `name` and `kind`.
    """

    def read(given: Source) -> tuple[list[pd.DataFrame], list[str]]:
        with collecting_omissions() as omissions:
            tables = given.tables()[0]
        omissions += [doubt for table in tables for doubt in table.doubts]
        frames = [_frame(table) for table in tables]
        return frames, [f"{given.name} was not read whole: {omission}" for omission in omissions]

    frames, omissions = _read(source, read)
    for omission in omissions:
        warnings.warn(omission, stacklevel=2)
    return frames


def read_offer(source: _Given) -> Offer:
    """The offer on a product's page. A price that is in doubt is None, and `note` says why."""

    def read(given: Source) -> Offer:
        shown = read_shop_page(given.page(), shop_words.compile_vocabulary(load_domain("products")), given.fetch)
        offer = shown.offer or (shown.candidate and replace(shown.candidate, note="this may not be a product's page"))
        if offer is None:
            raise InputError(given.name, "the page is not about one product.")
        return offer

    return _read(source, read)


def read_article(source: _Given, timezone: str = "Asia/Shanghai") -> Article:
    """The article on a page. `timezone` is that of times which the page shows without one."""
    zone = ZoneInfo(checked_argument("timezone", check_timezone, timezone))

    def read(given: Source) -> Article:
        clock = PageClock(zone, datetime.now(zone) if given.url else None)
        shown = read_news_page(given.page(), news_words.compile_vocabulary(load_domain("news")), clock)
        if shown.kind is not NewsPageKind.ARTICLE:
            raise InputError(given.name, f"the page is not an article (kind: {shown.kind}).")
        return shown.article

    return _read(source, read)


def _read(source: _Given, read: Callable[[Source], _Result]) -> _Result:
    """In a thread of its own, because fetching needs an event loop and a notebook's thread already runs one."""
    with ThreadPoolExecutor(1) as pool:
        return pool.submit(lambda: read(open_source(source))).result()


def _frame(table: WebTable) -> pd.DataFrame:
    frame = pd.DataFrame(table.rows, columns=table.labels, dtype=str)
    if any(table.legend_words):
        frame["legend"] = table.legend_words
    if table.places and table.kind != "detail" and table.sections:
        frame["section"] = table.sections
    frame.attrs.update(name=table.name, kind=table.kind)
    return frame
