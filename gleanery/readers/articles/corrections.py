"""Putting a pin's or a template's values in the place of those that were found."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

from gleanery.page.links import resolve
from gleanery.readers.articles.model import Article
from gleanery.readers.articles.published import PageClock, read_published
from gleanery.readers.articles.vocabulary import NewsVocabulary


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
        article = replace(article, published_at=at, published_text=published.text, is_time_relative=is_relative)
    return replace(
        article,
        title=next(iter(fields.get("title", ())), article.title),
        text="\n".join(fields.get("text", ())) or article.text,
        author=named("author", article.author),
        source=named("source", article.source),
        section=named("section", article.section),
        images=[image for href in fields.get("images", ()) if (image := resolve(url, href))] or article.images,
    )
