"""A watch's keywords. Each is read as a search, so a watch finds what the search box does."""

from collections.abc import Sequence

from gleanery.search.query import matches


def has_keywords(text: str, keywords: Sequence[str], without: Sequence[str], site: str | None = None) -> bool:
    """Whether any of the keywords is found, if there are some, and none of `without`."""
    is_wanted = not keywords or any(matches(keyword, text, site) for keyword in keywords)
    return is_wanted and not any(matches(keyword, text, site) for keyword in without)
