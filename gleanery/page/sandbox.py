"""A page's scripts in a JavaScript engine with no network, no files, little memory and little time."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Literal
from urllib.parse import urlsplit

from gleanery.page.forms import chosen_value, form_of, options_of
from gleanery.page.parse import Element, Page
from gleanery.page.script_engine import ScriptScope

PAGE_TIME_LIMIT_S = 10  # of CPU for all scripts, so that a slow handler on every row of a list ends too
MAX_FAILURES = 2  # scripts that may run out of time or memory before the rest of a page's are skipped
MAX_ELEMENTS = 3000  # controls, and elements with an id, that scripts can see
_MAX_VALUE_LENGTH = 2000  # longer values are view state, which scripts leave alone


@dataclass(frozen=True)
class Effect:
    """Something that a script asked of the browser: to open a page, submit a form, load markup or call a service."""

    kind: Literal["open", "submit", "load", "call"]
    url: str
    method: str = "get"
    form: int = -1
    """The index of the submitted form on the page; -1 for one that the script made."""
    fields: Sequence[tuple[str, str]] = ()
    """The fields that the script changed or added."""
    data: str = ""


@dataclass(frozen=True)
class ScriptReport:
    effects: Sequence[Effect] = ()
    missing: Sequence[str] = ()
    """Names that no script defined."""
    written: str = ""
    fills: Sequence[tuple[str, str, bool]] = ()
    """A selector, the markup put into it, and whether that replaced what it held."""
    handlers: Sequence[str] = field(default=(), repr=False)
    """The selector of each handler that a script bound."""


class Sandbox:
    """One page's global scope. A script that fails has no effect, as in a browser."""

    def __init__(self, page: Page) -> None:
        self._forms = list(page.root.iter("form"))
        self._failures = 0
        self._scope = ScriptScope(json.dumps(self._describe(page)))

    def run(self, code: str) -> ScriptReport:
        return self._ask("run", code)

    def finish(self) -> ScriptReport:
        """Run what waits for the page to load."""
        return self._ask("finish", None)

    def turn(self) -> ScriptReport:
        """Ask the pager plug-in that a script set up for its next page."""
        return self._ask("turn", None)

    def click(
        self, element: Element, codes: Sequence[str], bound: Sequence[int], values: Mapping[str, str]
    ) -> ScriptReport:
        """Run an element's own code and the handlers bound to it, with the named controls set to `values`."""
        attributes = _attributes(element)
        text = "".join(map(str, element.itertext())).strip()[:_MAX_VALUE_LENGTH]
        clicked = {"tag": element.tag, "attributes": attributes, "text": text, "owner": self._owner(element)}
        return self._ask("click", {**clicked, "codes": codes, "bound": bound, "values": values})

    def _ask(self, command: str, argument: object) -> ScriptReport:
        if self._failures >= MAX_FAILURES or self._scope.spent_s > PAGE_TIME_LIMIT_S:
            return ScriptReport()
        try:
            # Scripts cut text inside surrogate pairs, and such text could not be stored.
            text = json.dumps(json.loads(self._scope.ask(command, json.dumps(argument)) or ""), ensure_ascii=False)
            answer = json.loads(text.encode(errors="replace"))
            return ScriptReport(**{**answer, "effects": [Effect(**effect) for effect in answer["effects"]]})
        except (ValueError, TypeError, KeyError):
            self._failures += 1
            return ScriptReport()

    def _owner(self, control: Element) -> int:
        form = form_of(control)
        return -1 if form is None else self._forms.index(form)

    def _describe(self, page: Page) -> dict[str, Any]:
        url = urlsplit(page.url)
        controls = list(page.root.iter("input", "select", "textarea", "button", "iframe", "frame"))[:MAX_ELEMENTS]
        named: Any = page.root.xpath("//@id")
        return {
            "location": {
                "href": page.url,
                "protocol": f"{url.scheme}:",
                "host": url.netloc,
                "hostname": url.hostname or "",
                "origin": f"{url.scheme}://{url.netloc}",
                "pathname": url.path,
                "search": f"?{url.query}" if url.query else "",
                "hash": "",
            },
            "forms": [{"action": "", "method": "", **_attributes(form)} for form in self._forms],
            "controls": [(one.tag, _attributes(one), self._owner(one), options_of(one)) for one in controls],
            "ids": {
                name: (name.getparent().tag, (name.getparent().text or "").strip()) for name in named[:MAX_ELEMENTS]
            },
        }


def _attributes(element: Element) -> dict[str, str]:
    found = {str(name): str(value)[:_MAX_VALUE_LENGTH] for name, value in element.items() if name[:2] != "on"}
    if element.tag in ("input", "select", "textarea", "button"):
        found["value"] = chosen_value(element)[:_MAX_VALUE_LENGTH]
        kind = found.get("type", "submit" if element.tag == "button" else "text").lower()
        found["type"] = "submit" if kind == "image" else kind
    return found
