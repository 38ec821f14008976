"""JSON that a page carries in its scripts, read without running them."""

import json
import re
from collections.abc import Iterator
from typing import Any

import chompjs

from gleanery.page.parse import Page

MAX_JSON_CHARACTERS = 8_000_000
MAX_LITERALS = 200  # tried in one script; more than that is a program rather than data
MAX_NESTING = 40

_ASSIGNED = re.compile(
    r"""(?P<name>[\w$]{1,80})["'\]]{0,2}\s{0,9}[=:(]\s*(?:(?P<literal>\{\s*["'\w$]|\[\s*[\[{])"""
    r"""|(?:JSON\.parse\(|eval\()?\s*(?P<quoted>["'])\(?(?:\[\s*)?\{)"""
)
_OPENING = re.compile(r"""[=:(]\s*(?:\{\s*["'\w$]|\[\s*[\[{]|["']\(?(?:\[\s*)?\{)""")
_VALUE_START = re.compile(r"\{|(?<!CDATA)\[\s*[\[{]")
_TOKEN = re.compile(r""""(?:[^"\\]|\\.)*+"|'(?:[^'\\]|\\.)*+'|[\[\]{}]""", re.DOTALL)
_CODE = re.compile(r"\bfunction\b|=>")
_PADDED = re.compile(r"\s*[\w$.]+\s*\((.*)\)\s*;?\s*", re.DOTALL)
_DECODER = json.JSONDecoder(strict=False, parse_float=str)  # 89.50 keeps its zero, and no price passes through a float


def embedded_json(page: Page) -> Iterator[tuple[str, Any]]:
    """Each object or array in the page's scripts and form fields, with its variable's name or its element's id.

    Numbers with a fraction come as text.
    """
    for script in page.root.iter("script"):
        code, kind = script.text or "", script.get("type") or ""
        if "json" not in kind:
            yield from _literals(code)
        elif (value := read_json(code)) is not None:
            yield script.get("id") or kind, value
    for field in page.root.iter("input", "textarea"):
        text = (field.get("value") or field.text or "").lstrip()
        if text.startswith(("[{", '{"')) and (value := read_json(text)) is not None:
            yield field.get("id") or field.get("name", ""), value


def read_json(text: str) -> Any:
    """An object or array written as JSON, JSONP or a JavaScript literal, or None."""
    text = text.strip().removeprefix("\ufeff")
    if len(text) > MAX_JSON_CHARACTERS:
        return None
    if text[:1] not in ("[", "{") and (padded := _PADDED.fullmatch(text)):
        text = padded[1].strip()
    if text[:1] not in ("[", "{"):
        return None
    return _decode_at(text, 0)[0]


def json_values(text: str) -> Iterator[Any]:
    """The objects and arrays of objects in a text, one after another, amid any comments or CDATA marks."""
    position = 0
    for _ in range(MAX_LITERALS if len(text) <= MAX_JSON_CHARACTERS else 0):
        if (opening := _VALUE_START.search(text, position)) is None:
            return
        value, position = _decode_at(text, opening.start())
        if position == opening.start():
            return
        yield value


def record_arrays(value: Any, path: tuple[str, ...] = ()) -> Iterator[tuple[tuple[str, ...], list[dict[str, Any]]]]:
    """The outermost arrays of objects in a value, each with the keys that lead to it."""
    if len(path) > MAX_NESTING:
        return
    if isinstance(value, str) and value.startswith(("[{", '{"')):  # web services wrap JSON in a string
        value = read_json(value)
    if isinstance(value, dict):
        for key, inner in value.items():
            yield from record_arrays(inner, (*path, key))
    elif isinstance(value, list) and value and all(isinstance(item, dict) for item in value):
        yield path, value


def _literals(code: str) -> Iterator[tuple[str, Any]]:
    position = 0
    for _ in range(MAX_LITERALS):
        opening = _OPENING.search(code, position)
        if opening is None:
            return
        found = _ASSIGNED.search(code, max(position, opening.start() - 100), opening.end())
        position = opening.start() + 1
        if found is None:
            continue
        value, end = _value_at(code, found.start("literal" if found["literal"] else "quoted"))
        if value:
            position = end
            yield found["name"], value


def _decode_at(text: str, start: int) -> tuple[Any, int]:
    try:
        return _DECODER.raw_decode(text, start)
    except (ValueError, RecursionError):
        end = _end_of_literal(text, start)
        return _loose(text[start:end]), end


def _value_at(code: str, start: int) -> tuple[Any, int]:
    if code[start] in "\"'":
        quoted = _TOKEN.match(code, start)
        texts = _loose(f"[{quoted[0]}]") if quoted else None
        return (read_json(str(texts[0]).strip("()")), quoted.end()) if quoted and texts else (None, start)
    try:
        return _DECODER.raw_decode(code, start)
    except (ValueError, RecursionError):
        end = _end_of_literal(code, start)
        return (None if _CODE.search(code, start, end) else _loose(code[start:end])), end


def _end_of_literal(code: str, start: int) -> int:
    """Where the bracket at `start` closes; `start` itself if it never does, or nests too deep."""
    depth = 0
    for token in _TOKEN.finditer(code, start):
        depth += (token[0] in "[{") - (token[0] in "]}")
        if depth == 0:
            return token.end()
        if depth > MAX_NESTING:
            break
    return start


def _loose(literal: str) -> Any:
    try:
        return chompjs.parse_js_object(literal, loader=_DECODER.decode) if literal else None
    except (ValueError, RecursionError):
        return None
