"""The news domain's word lists, compiled once."""

import re
from collections.abc import Iterable
from dataclasses import dataclass

from gleanery.project.domain import Domain
from gleanery.text.words import any_of

ENTITY = "article"
_OPENING = r"^[\W_]*"
# A tag in a headline is in brackets, or stands first before a colon or a bar.
_TAG_START, _TAG_END = r"(?:^|[\[【(（])\s*", r"\s*[\]】)）:：|｜丨]"


@dataclass(frozen=True)
class NewsVocabulary:
    """The compiled word lists, each explained in the domain file."""

    date_label: re.Pattern[str]
    date_word: re.Pattern[str]
    """The same labels, anywhere in a text."""
    update_date: re.Pattern[str]
    other_date: re.Pattern[str]
    author_label: re.Pattern[str]
    source_label: re.Pattern[str]
    any_label: re.Pattern[str]
    counter: re.Pattern[str]
    """A label with a number and no colon, as in 阅读 120."""
    credit: re.Pattern[str]
    end_of_body: re.Pattern[str]
    furniture: re.Pattern[str]
    notice: re.Pattern[str]
    pointer: re.Pattern[str]
    breadcrumb: re.Pattern[str]
    venue: re.Pattern[str]
    comments: re.Pattern[str]
    editor: re.Pattern[str]
    forum_title: re.Pattern[str]
    forum_path: frozenset[str]
    forum: re.Pattern[str]
    not_headline: re.Pattern[str]
    commenter: re.Pattern[str]
    withdrawal: re.Pattern[str]
    withdrawn_tag: re.Pattern[str]
    sponsorship: re.Pattern[str]
    advertisement_tag: re.Pattern[str]
    paywall: re.Pattern[str]
    buy: re.Pattern[str]
    not_section: frozenset[str]
    skipped_link: frozenset[str]
    ambiguous_link: frozenset[str]
    skipped_path: frozenset[str]


def compile_vocabulary(domain: Domain) -> NewsVocabulary:
    attributes = domain.entities[ENTITY].attributes if ENTITY in domain.entities else {}
    dates, authors, sources = (
        attributes[name].labels if name in attributes else () for name in ("published_at", "author", "source")
    )

    def pattern(words: Iterable[str], before: str = "", after: str = "") -> re.Pattern[str]:
        return re.compile(f"{before}(?:{any_of(words).pattern}){after}", re.IGNORECASE)

    def listed(name: str) -> tuple[str, ...]:
        return tuple(word.lower() for word in domain.words.get(name, ()))

    return NewsVocabulary(
        date_label=pattern(dates, after=r"\W*(?:on|at)?\W*$"),
        date_word=pattern(dates),
        update_date=pattern(listed("update_date"), after=r"\D{0,8}$"),
        other_date=pattern(listed("other_date"), after=r"\D{0,8}$"),
        author_label=pattern(authors, after=r"\s*(?:[:：/|丨｜]\s*|$)"),
        source_label=pattern(sources, after=r"\s*(?:[:：/|丨｜]\s*|$)"),
        any_label=pattern((*dates, *authors, *sources, *listed("byline")), after=r"\s*[:：]"),
        counter=pattern(listed("byline"), after=r"\s*[(（]?\d"),
        credit=pattern((*listed("credit"), *listed("editor")), _OPENING, r"\s*(?:[:：/|丨｜】]|(?<![a-z])\s)"),
        end_of_body=pattern((*listed("end_of_body"), *listed("comments")), _OPENING),
        furniture=pattern(listed("furniture"), r"(?:[\W_]*", r"){1,4}[\W_]*"),
        notice=pattern(listed("notice")),
        pointer=pattern(listed("pointer"), _OPENING, r".{0,12}[:：|】>»]"),
        breadcrumb=pattern(listed("breadcrumb"), after=r"\s*是?\s*[:：]?"),
        venue=pattern(listed("venue"), after=r"\s*[:：]"),
        comments=pattern(listed("comments"), _OPENING),
        editor=pattern(listed("editor"), _OPENING, r"\s*[:：/|丨｜】 ]"),
        forum_title=pattern(listed("forum_title")),
        forum_path=frozenset(listed("forum_path")),
        forum=pattern(listed("forum")),
        not_headline=pattern(listed("not_headline"), r"(?:^|[”」]的?)", r"\s*(?:[:：]|$)"),
        commenter=pattern(listed("commenter"), _OPENING),
        withdrawal=pattern(listed("withdrawal")),
        withdrawn_tag=pattern(listed("withdrawn_tag"), _TAG_START, _TAG_END),
        sponsorship=pattern(listed("sponsorship"), r"(?:^|[\W])(?<![a-z] )", r"(?![\u3400-\u9fff])"),
        advertisement_tag=pattern(listed("advertisement_tag"), _TAG_START, _TAG_END),
        paywall=pattern(listed("paywall")),
        buy=pattern(listed("buy")),
        not_section=frozenset(listed("not_section")),
        skipped_link=frozenset(listed("skipped_link")),
        ambiguous_link=frozenset(listed("ambiguous_link")),
        skipped_path=frozenset((*listed("skipped_path"), *listed("forum_path"))),
    )
