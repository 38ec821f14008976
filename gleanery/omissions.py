"""Reporting that part of a page was left out: cut at a limit, or in a file that could not be read.

Any code under a reader may report. The crawl puts the reports in `Reading.omissions`, and names the page as incomplete.
"""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from itertools import islice
from typing import TypeVar

from gleanery.messages import Message

T = TypeVar("T")

_reports: ContextVar[list[str] | None] = ContextVar("omissions", default=None)


def report_omission(text: str) -> None:
    """`text` is a clause for a person, such as "its attachment prices.pdf could not be read"."""
    if (reports := _reports.get()) is not None and text not in reports:
        reports.append(text)


def report_limit(limit: int, things: str) -> None:
    """`things` is a key of `limits.toml`."""
    report_omission(Message("limits.reached", limit=limit, things=Message(f"limits.{things}")))


def limited(items: Iterable[T], limit: int, things: str) -> list[T]:
    """The first `limit` items, with a report if there are more."""
    kept = list(islice(items, limit + 1))
    if len(kept) > limit:
        report_limit(limit, things)
    return kept[:limit]


@contextmanager
def collecting_omissions() -> Iterator[list[str]]:
    """A list that receives what is reported inside the block."""
    reports: list[str] = []
    token = _reports.set(reports)
    try:
        yield reports
    finally:
        _reports.reset(token)
