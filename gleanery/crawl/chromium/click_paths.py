"""Addresses for pages that only clicks lead to: `list.html?gleanery-clicks=next.next`. The site never sees them."""

import re
from collections.abc import Sequence

from gleanery.page.addresses import url_shape

_PARAMETER = "gleanery-clicks"
_PATH = re.compile(rf"[?&]{_PARAMETER}=([\w.-]*)")


def with_clicks(url: str, steps: Sequence[str]) -> str:
    address = url.partition("#")[0]
    return f"{address}{'&' if '?' in address else '?'}{_PARAMETER}={'.'.join(steps)}"


def split_clicks(url: str) -> tuple[str, tuple[str, ...]]:
    """The page to open, and the steps to take from it."""
    found = _PATH.search(url)
    return (_PATH.sub("", url), tuple(found[1].split("."))) if found else (url, ())


def shape_name(url: str) -> str:
    """What the addresses of one kind of page share, as text for a recipe."""
    shape = url_shape(split_clicks(url)[0].partition("#")[0])
    return f"{shape.path}?{'&'.join(shape.parameters)}".rstrip("?")
