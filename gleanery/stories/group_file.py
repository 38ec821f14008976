"""Grouping the articles of a file, the way a project's articles are grouped."""

from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

from gleanery.errors import InputError
from gleanery.stories.article_files import ArticleRow, read_entries
from gleanery.stories.grouping import group_new
from gleanery.stories.intake import IncomingArticle, take_in
from gleanery.stories.store import open_store
from gleanery.text.dates import parse_datetime
from gleanery.text.normal import Unreadable


@dataclass(frozen=True)
class GroupedArticle:
    id: object
    story: int
    """The number of its event or story, whichever was asked for."""
    label: str
    headline: str
    original: object
    """The id of its earliest copy."""


def group_file(path: Path, level: str) -> tuple[list[GroupedArticle], list[InputError]]:
    """The articles in the file's order, and what was wrong with it. An article with a bad date is kept, undated."""
    entries: dict[str, ArticleRow] = {}
    arrivals, errors = [], []
    for entry in read_entries(path):
        if isinstance(entry, InputError):
            errors.append(entry)
            continue
        published = _published_s(path, entry)
        if isinstance(published, InputError):
            errors.append(published)
            published = None
        entries[key := str(len(entries))] = entry
        arrivals.append(IncomingArticle(key, entry.title, entry.text, published, seen_s=float("inf")))
    grouped = [
        GroupedArticle(entries[key].id, number, label, headline, entries[original].id)
        for key, number, label, headline, original in _group(arrivals, level)
    ]
    return grouped, errors


def _group(arrivals: Iterable[IncomingArticle], level: str) -> list[tuple[str, int, str, str, str]]:
    with open_store(None) as store, store.changing():
        take_in(store, arrivals)
        group_new(store)
        query = """
            select article.id, cluster.number, label, head.title, article.original
            from article
            join cluster on level = ?1 and cluster.number = iif(?1 = 'event', article.event, article.story)
            join article as head on head.number = headline
            order by article.number"""
        return store.execute(query, [level]).fetchall()


def _published_s(path: Path, entry: ArticleRow) -> float | InputError | None:
    written = str(entry.fields.get("published") or entry.fields.get("published_at") or "").strip()
    if not written:
        return None
    if isinstance(moment := parse_datetime(written, None), Unreadable):
        cause = f"`{written:.40}` is not a date such as 2024-03-05, so the article is grouped without one."
        return InputError(path, cause, entry.line)
    return moment.timestamp()
