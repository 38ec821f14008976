"""What the crawl asks of the site model, which `templates.judge` implements."""

from collections.abc import Iterator
from typing import NamedTuple, Protocol

from gleanery.crawl.reading import Reading
from gleanery.messages import Message

NOTICE = Message("crawl.notice")
"""In the note of a failed visit whose answer was not the page that was asked for."""


class Ruling(NamedTuple):
    """A page that the model read again, or with a `notice` one that it takes for a failed visit."""

    key: str
    notice: str = ""


class SiteJudge(Protocol):
    def learn(self) -> None:
        """Learn the model anew from all saved pages, and mark them all as not judged."""

    def judge(self) -> Iterator[Ruling]:
        """Hold the pages that are not judged yet against the model, and store the readings that it changes."""

    def notice(self, key: str, role: str, reading: Reading) -> str:
        """Why a fresh reading without data must not replace the page's saved data. Empty if it may."""
