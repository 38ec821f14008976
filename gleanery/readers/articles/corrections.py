"""Putting a pin's, a template's or a feed's values in the place of those that were found."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from datetime import datetime

from gleanery.page.links import resolve
from gleanery.readers.articles.byline import first_name
from gleanery.readers.articles.model import Article
from gleanery.readers.articles.published import PageClock, Published, is_on_day, read_published
from gleanery.readers.articles.sections import first_section
from gleanery.readers.articles.vocabulary import NewsVocabulary

ARTICLE_FIELDS = ("title", "text", "published_at", "author", "source", "outlet", "section", "images")
"""Those that `corrected` takes."""


def corrected(
    article: Article, fields: Mapping[str, Sequence[str]], url: str, words: NewsVocabulary, clock: PageClock
) -> Article:
    """`fields` holds each attribute's texts as the page shows them."""

    def named(name: str, found: str) -> str:
        given = " ".join(fields.get(name, ()))
        label = words.any_label.match(given)
        return (given[label.end() :].strip() if label else given) or found

    if published := read_published(" ".join(fields.get("published_at", ())), clock):
        at, is_relative = published.at.isoformat(), published.is_relative
        article = replace(
            article, published_at=at, published_text=published.text, is_time_relative=is_relative, published_by_order={}
        )
    return replace(
        article,
        title=next(iter(fields.get("title", ())), article.title),
        text="\n".join(fields.get("text", ())) or article.text,
        author=named("author", article.author),
        source=named("source", article.source),
        outlet=named("outlet", article.outlet),
        section=named("section", article.section),
        images=[image for href in fields.get("images", ()) if (image := resolve(url, href))] or article.images,
    )


def completed_by_template(
    article: Article, fields: Mapping[str, Sequence[str]], words: NewsVocabulary, clock: PageClock
) -> Article:
    """Fill blanks from the places that the site's other articles use, unless something else has moved there."""
    author = words.author_label.sub("", " ".join(fields.get("author", ())), count=1)
    is_name = not (words.any_label.search(author) or any(map(str.isdigit, author)) or words.furniture.fullmatch(author))
    sections = (name for name in fields.get("section", ()) if name != article.title)
    if not article.published_at:
        article = corrected(article, {"published_at": fields.get("published_at", ())}, "", words, clock)
    return replace(
        article,
        author=article.author or (first_name([author]) if is_name and author != article.source else ""),
        section=article.section or first_section(sections, words),
    )


def is_bettered_by(article: Article, stated: str) -> bool:
    """Whether the time that a feed states, in ISO 8601, is more exact than the page's own."""
    if article.is_time_relative or not article.published_at:
        return True
    instant = Published(datetime.fromisoformat(stated), "T00:00:00" not in stated, stated)
    shown = Published(datetime.fromisoformat(article.published_at), article.published_precision != "day", "")
    return is_on_day(instant, shown)
