"""Pins: selectors in a site file that overrule what is found automatically."""

import re
from fnmatch import fnmatchcase
from functools import cache
from typing import Annotated, Any, Literal

from lxml import etree
from pydantic import AfterValidator, BeforeValidator, Field, model_validator

from gleanery.messages import Message, technical
from gleanery.project.yaml_file import Settings

MAX_SELECTOR_LENGTH = 1000
_XPATH_STARTS = ("/", "./", "(")
_QUOTED = re.compile(r"'[^']*'|\"[^\"]*\"")
_CALL = re.compile(r"([a-zA-Z][\w-]*)\s*\(")
_XPATH_WORDS = frozenset(
    {"and", "or", "div", "mod", "comment", "node", "text"}  # operators and node tests also come before a bracket
    | {"count", "id", "last", "local-name", "name", "namespace-uri", "position"}
    | {"concat", "contains", "normalize-space", "starts-with", "string", "string-length", "translate"}
    | {"substring", "substring-after", "substring-before"}
    | {"boolean", "false", "lang", "not", "true", "ceiling", "floor", "number", "round", "sum"}
)
_PSEUDO_ELEMENT = re.compile(r"(.*?)(?:::(text)|::attr\(([\w-]+)\))?", re.DOTALL)


@cache
def compile_selector(selector: str) -> etree.XPath:
    """XPath if it starts as one; otherwise CSS, which may end in `::text` or `::attr(name)`."""
    from cssselect import HTMLTranslator, SelectorError

    if len(selector) > MAX_SELECTOR_LENGTH:
        raise ValueError(Message("site_file.long_selector", max_selector_length=MAX_SELECTOR_LENGTH))
    path = selector
    if not selector.startswith(_XPATH_STARTS):
        parts = _PSEUDO_ELEMENT.fullmatch(selector)
        assert parts is not None
        try:
            path = HTMLTranslator().css_to_xpath(parts[1])
        except (SelectorError, RecursionError) as error:
            raise ValueError(Message("site_file.bad_css", selector=selector, error=technical(str(error)))) from None
        path = f"({path})/text()" if parts[2] else f"({path})/@{parts[3]}" if parts[3] else path
    # libxml2 looks a function up only when a node reaches it, which would be in the middle of a crawl.
    if unknown := sorted(set(_CALL.findall(_QUOTED.sub("", path))) - _XPATH_WORDS):
        raise ValueError(Message("site_file.xpath_function", selector=selector, name=unknown[0]))
    try:
        compiled = etree.XPath(path, smart_strings=False)
        result = compiled(etree.Element("html"))
    except (etree.XPathError, ValueError) as error:
        raise ValueError(Message("site_file.bad_xpath", selector=selector, error=technical(str(error)))) from None
    if not isinstance(result, list | str):
        raise ValueError(Message("site_file.not_a_selection", selector=selector))
    return compiled


def _check_selector(selector: str) -> str:
    compile_selector(selector := selector.strip())
    return selector


class Pin(Settings):
    select: Annotated[str, AfterValidator(_check_selector)] = Field(description="A CSS selector, or XPath.")
    pages: str = Field("", description="Only pages whose URL holds this text, in which `*` stands for anything.")

    @model_validator(mode="before")
    @classmethod
    def _from_selector(cls, given: Any) -> Any:
        if given is None:
            raise ValueError(Message("site_file.no_selector"))
        return {"select": given} if isinstance(given, str) else given

    def applies_to(self, url: str) -> bool:
        return fnmatchcase(url, "*" + re.sub(r"[?[]", r"[\g<0>]", self.pages) + "*")


class TablePin(Pin):
    name: str | None = Field(None, description="The table's name, such as an entity's.")
    labels: tuple[str, ...] = Field((), description="Its columns' labels, in order, in place of those on the page.")


class LinkPin(Pin):
    role: Literal["record", "pager", "section", "part"] = Field("record", description="Why the link is followed.")


def _as_list(given: Any) -> Any:
    return [given] if isinstance(given, str | dict) else given


class Pins(Settings):
    tables: Annotated[tuple[TablePin, ...], BeforeValidator(_as_list)] = Field((), description="The data tables.")
    fields: dict[str, Pin] = Field({}, description="Where each attribute's value is.")
    links: Annotated[tuple[LinkPin, ...], BeforeValidator(_as_list)] = Field((), description="More links to follow.")
