"""A page's own scripts: what they write into it, and what they do when something is clicked."""

import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from functools import cached_property, lru_cache
from typing import Any

from lxml import etree

from gleanery.page.parse import Element, Page, parse_page
from gleanery.page.sandbox import Effect, Sandbox, ScriptReport

MAX_SCRIPT_CHARACTERS = 300_000  # anything longer is a framework, which needs a real browser
MAX_SCRIPTS = 5000  # a list may write each of its cells with one

ScriptFiles = Callable[[str], str | None]
"""From a script's `src` to its code, or None if it is not at hand."""

_SCRIPT = re.compile(
    r"<(?:!--.*?(?:-->|\Z)|script\b([^>]*)>((?:[^<]++|<(?!/script\s*>))*+)(?:</script\s*>)?)", re.DOTALL | re.IGNORECASE
)
_SRC = re.compile(r"""\bsrc\s*=\s*["']?([^"'\s>]+)""", re.IGNORECASE)
_OTHER_LANGUAGE = re.compile(
    r"""\b(?:type|language)\s*=\s*["']?+(?![\w/-]*(?:java|ecma|j)script|["'])""", re.IGNORECASE
)
_WRITES = ("document.write", "innerHTML", "innerText", "textContent", ".html(", ".text(", ".append")
_ONE_CALL = re.compile(r"\s*+(?:javascript:|return )?\s*+(\w+)\([^()]*\)[\s;]*(?:return false;?)?")
_BRACE = re.compile(r"[{}]")
_MAX_PLAIN_FUNCTION = 2000
# An address, a call of another function, or a call of any method but those that change the look of things.
_MAY_LEAVE = re.compile(
    r"location|href|src|\b(?!(?:if|for|while|switch|function|hide|show|toggle|css|eq|each|siblings|parent|find"
    r"|(?:add|remove|toggle)Class|getElements?By\w+)\b)[A-Za-z_]\w*\s*\("
)
_SHOWS_SOMETHING = re.compile(r"(?:^|>)\s*[^<\s]|<(?:a|i?frame|img|input)\b", re.IGNORECASE)


def may_write(page: Page) -> bool:
    """A cheap test for whether running the inline scripts could change what the page shows."""
    return any(word in code for script in page.root.iter("script") if (code := script.text) for word in _WRITES)


def stays_on_page(page: Page, code: str) -> bool:
    """A cheap test for a handler that only shows or hides something: one call of a plain inline function."""
    call = _ONE_CALL.fullmatch(code)
    start = page.source.find(f"function {call[1]}(") if call else -1
    if start < 0:
        return False
    depth = 0
    for brace in _BRACE.finditer(page.source, start, start + _MAX_PLAIN_FUNCTION):
        depth += 1 if brace[0] == "{" else -1
        if depth == 0:
            return _MAY_LEAVE.search(page.source, page.source.find("{", start), brace.end()) is None
    return False


def with_written_values(page: Page, files: ScriptFiles | None = None) -> Page:
    """The page with what its scripts write into it; the same page if they write nothing."""
    return Scripts(page, files).written_page() if files or may_write(page) else page


class Scripts:
    """A page after its scripts have run. Without `files`, only the inline ones do."""

    def __init__(self, page: Page, files: ScriptFiles | None = None) -> None:
        self._page = page
        self._sandbox = Sandbox(page)
        self._runs: list[tuple[int, ScriptReport]] = []
        for found in list(_SCRIPT.finditer(page.source))[:MAX_SCRIPTS]:
            if (code := _code(found, files)) and len(code) <= MAX_SCRIPT_CHARACTERS:
                self._runs.append((found.end(), self._sandbox.run(code)))
        for body in page.root.iter("body"):
            if code := body.get("onload"):
                self._runs.append((len(page.source), self._sandbox.run(code)))
        self._loaded = self._sandbox.finish()

    @property
    def effects(self) -> list[Effect]:
        """What the page does by itself: redirects, and calls for its data."""
        return [*(effect for _, run in self._runs for effect in run.effects), *self._loaded.effects]

    @property
    def missing(self) -> set[str]:
        """Names that the scripts used and that none of them defined."""
        return {name for _, run in self._runs for name in run.missing} | set(self._loaded.missing)

    def click(self, element: Element, codes: Sequence[str], values: Mapping[str, str]) -> ScriptReport:
        bound = [index for index, matched in enumerate(self._bound) if element in matched]
        return self._sandbox.click(element, codes, bound, values) if codes or bound else ScriptReport()

    def written_by(self, code: str) -> str:
        """What further code writes, when it runs after the page's own."""
        return self._sandbox.run(code).written

    def turn_page(self) -> Sequence[Effect]:
        """What a pager plug-in would do for its next page."""
        return self._sandbox.turn().effects

    def written_page(self) -> Page:
        page = self._page
        writes = [(end, run.written) for end, run in self._runs if run.written]
        fills = [fill for fill in self._loaded.fills if _SHOWS_SOMETHING.search(fill[1])]
        if not fills and not any(_SHOWS_SOMETHING.search(markup) for _, markup in writes):
            return page
        starts = [0, *(end for end, _ in writes)]
        pieces = [page.source[start:end] + markup for start, (end, markup) in zip(starts, writes, strict=False)]
        source = "".join(pieces) + page.source[starts[-1] :]
        written = parse_page(source.encode(errors="replace"), page.url, "text/html; charset=utf-8")
        if not isinstance(written, Page):
            return page
        for selector, markup, is_replaced in fills:
            for target in _select(written.root, selector)[:1]:
                _fill(target, markup, is_replaced)
        return page.apply_fonts(replace(written, charset=page.charset, linked_sheets=page.linked_sheets))

    @cached_property
    def _bound(self) -> list[set[Element]]:
        return [set(_select(self._page.root, selector)) for selector in self._loaded.handlers]


def _code(script: re.Match[str], files: ScriptFiles | None) -> str | None:
    attributes = script[1]
    if attributes is None or _OTHER_LANGUAGE.search(attributes):
        return None
    if source := _SRC.search(attributes):
        return files(source[1].replace("&amp;", "&")) if files else None
    return script[2].strip()


def _select(root: Element, selector: str) -> list[Element]:
    path = _xpath(selector)
    found: Any = root.xpath(path) if path else []
    return list(found)


@lru_cache(maxsize=512)
def _xpath(selector: str) -> str:
    from cssselect import HTMLTranslator, SelectorError

    try:
        path = HTMLTranslator().css_to_xpath(selector)
        etree.fromstring("<a/>").xpath(path)
    except (SelectorError, etree.XPathError, ValueError, RecursionError):
        return ""  # jQuery has selectors of its own
    return path


def _fill(target: Element, markup: str, is_replaced: bool) -> None:
    parsed = etree.fromstring(f"<body><gleaned>{markup}".encode(), etree.HTMLParser(encoding="utf-8"))
    holder = next(parsed.iter("gleaned"))
    if is_replaced:
        target.text = None
        del target[:]
    try:
        if len(target):
            target[-1].tail = (target[-1].tail or "") + (holder.text or "")
        else:
            target.text = (target.text or "") + (holder.text or "")
    except ValueError:  # control characters
        return
    target.extend([*holder, *holder.itersiblings()])
