"""What `@font-face` rules declare: a family's name, its files and the characters that it covers."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from functools import lru_cache

import tinycss2

_UNREAD_FORMAT = re.compile(r"\.(?:eot|svg)(?:[?#]|$)|^data:(?:application/vnd\.ms-fontobject|image/svg)", re.I)
_RANGE = re.compile(r"u\+([0-9a-f?]{1,6})(?:-([0-9a-f]{1,6}))?", re.I)
_UNICODE_RANGE = re.compile(r"unicode-range\s*:([^;]*)", re.I)
# In the `font` shorthand, the families follow the size and the line height.
_SIZE = re.compile(r"(?:^|\s)(?:[\d.]+(?:[a-z]+|%)|[a-z-]*(?:small|medium|large)r?(?=[\s/]))(?:\s*/\s*[\w.%]+)?\s*")


@dataclass(frozen=True)
class FontFace:
    family: str
    """In lower case."""
    sources: tuple[str, ...]
    """The addresses of its TrueType, OpenType and WOFF files, as written and in order of preference."""
    sheet_url: str
    ranges: tuple[range, ...]
    """Empty if it covers every character."""
    is_regular: bool
    has_local_source: bool

    def covers(self, character: str) -> bool:
        return not self.ranges or any(ord(character) in codes for codes in self.ranges)


def font_face(block: str, descriptors: Mapping[str, str], sheet_url: str) -> FontFace | None:
    """The face that a rule's block declares, or None if it names no file that a browser of today reads."""
    families, source = family_names(descriptors.get("font-family", "")), descriptors.get("src", "")
    sources = tuple(url for url in _urls(source) if url and not _UNREAD_FORMAT.search(url[:2_000]))
    if not families or not sources:
        return None
    ranges = tuple(
        range(int(first.replace("?", "0"), 16), int(last or first.replace("?", "f"), 16) + 1)
        for first, last in _RANGE.findall("".join(_UNICODE_RANGE.findall(block)))
    )
    is_regular = {descriptors.get("font-weight", "400"), descriptors.get("font-style", "normal")} <= {"400", "normal"}
    return FontFace(families[0], sources, sheet_url, ranges, is_regular, "local(" in source)


def _urls(value: str) -> list[str]:
    urls = []
    for token in tinycss2.parse_component_value_list(value):
        if token.type == "url":
            urls.append(token.value)
        elif token.type == "function" and token.lower_name == "url":
            urls += [argument.value.strip() for argument in token.arguments if argument.type == "string"]
    return urls


@lru_cache(maxsize=512)
def family_names(value: str) -> tuple[str, ...]:
    """The names in a `font-family` value, in lower case."""
    return tuple(name for each in value.lower().split(",") if (name := " ".join(each.strip(" \t\r\n'\"").split())))


def families_of_shorthand(value: str) -> str:
    """The `font-family` that a `font` value sets."""
    size = _SIZE.search(value)
    return value[size.end() :] if size else "inherit"
