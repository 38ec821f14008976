"""JSON as tables: an array of objects is a list, and an array inside its objects a nested set."""

import re
from collections.abc import Iterator, Sequence
from html import unescape
from typing import Any

from gleanery.crawl.navigation.service_paging import TOTAL, Envelope
from gleanery.omissions import report_limit
from gleanery.page.embedded import record_arrays
from gleanery.tables.matrix import check_size
from gleanery.tables.model import WebTable
from gleanery.text.normal import collapse

MAX_LEVELS = 6  # of objects and arrays inside a record

_ID = re.compile(r"[a-z]{0,3}[-_]?\d[\d_-]*|(?=.*\d)[\da-f-]{8,}", re.I)
_RESULT_KEY = re.compile(r"code|msg|message|success|status|state|err\w*|ok|ret|time\w*", re.I)
_PAGING_KEY = re.compile(
    rf".*page.*|size|limit|offset|draw|next|prev(?:ious)?|.*cursor|has_?more|.*filtered|{TOTAL.pattern}", re.I
)
_TAG = re.compile(r"</?[a-zA-Z][^<>]*>")


def tables_in(value: Any, name: str | None = None) -> list[WebTable]:
    """Every table in a value. The labels are its keys, joined with dots where objects nest."""
    tables: list[WebTable] = []
    value = with_numbered_keys(value)
    if detail := _detail(value, name):
        tables.append(detail)
    arrays = list(record_arrays(value))
    for path, records in arrays:
        own_name = path[-1] if path and (name is None or len(arrays) > 1) else name
        _add_list(tables, records, own_name, ".".join(path), None, [], 0)
    return tables


def with_numbered_keys(value: Any, level: int = 0) -> Any:
    """The value with each array of arrays as an array of objects, whose keys are `0`, `1` and so on."""
    if isinstance(value, dict) and level < MAX_LEVELS:
        return {key: with_numbered_keys(inner, level + 1) for key, inner in value.items()}
    if isinstance(value, list) and value and all(isinstance(row, list) for row in value):
        return [{str(column): cell for column, cell in enumerate(row)} for row in value]
    return value


def value_at(value: Any, path: str) -> Any:
    """What a path such as `data.list` leads to, or None."""
    for key in path.split("."):
        value = value.get(key) if isinstance(value, dict) else None
    return value


def stated_total(value: Any, path: str | None = None) -> int | None:
    """The number of records that an answer's body says there are, at `path` or under a usual name."""
    return Envelope(value, {}).total(path)


def with_keyed_rows(value: Any, rows_path: str | None = None, path: str = "", level: int = 0) -> Any:
    """The value with each object of records keyed by id as an array, whose rows hold that id under `key`."""
    if not isinstance(value, dict) or level > MAX_LEVELS:
        return value
    has_records = value and all(isinstance(inner, dict) for inner in value.values())
    if has_records and (all(map(_ID.fullmatch, value)) or (path == rows_path and _are_alike(value))):
        return [{"key": key, **record} for key, record in value.items()]
    prefix = f"{path}." if path else ""
    return {key: with_keyed_rows(inner, rows_path, prefix + key, level + 1) for key, inner in value.items()}


def _are_alike(records: dict[str, dict[str, Any]]) -> bool:
    return bool(set.intersection(*map(set, records.values())))


def _detail(value: Any, name: str | None) -> WebTable | None:
    """The record that an answer describes beside its arrays, without the envelope of codes and counts."""
    if not isinstance(value, dict):
        return None
    has_arrays = next(record_arrays(value), None) is not None
    facts = [
        (key.removeprefix("data.").removeprefix("result."), text)
        for key, text in _scalars(value, "", 0)
        if not _is_envelope(key, has_arrays)
    ]
    if len(facts) < (3 if has_arrays else 2):
        return None
    keys, texts = zip(*facts, strict=True)
    return WebTable("detail", None if has_arrays else name, list(keys), [list(texts)], "json")


def _is_envelope(path: str, has_arrays: bool) -> bool:
    """Whether a key reports on the request or its paging. Inside a lone record, `status` and `size` are its own."""
    holder, _, key = path.rpartition(".")
    if holder in ("data", "result") and not has_arrays:
        return False
    return bool(_RESULT_KEY.fullmatch(key) or _PAGING_KEY.fullmatch(key))


def _add_list(
    tables: list[WebTable],
    records: Sequence[dict[str, Any]],
    name: str | None,
    path: str,
    parent: int | None,
    parent_rows: list[int],
    level: int,
) -> None:
    flat = [dict(_scalars(record, "", 0)) for record in records]
    keys = list(dict.fromkeys(key for record in flat for key in record))
    check_size(len(flat), len(keys))
    index = len(tables)
    rows = [[record.get(key, "") for key in keys] for record in flat]
    tables.append(WebTable("list", name, keys, rows, f"json:{path}", parent=parent, parent_rows=parent_rows))
    sets: dict[tuple[str, ...], tuple[list[dict[str, Any]], list[int]]] = {}
    for row, record in enumerate(records):
        for inner_path, children in record_arrays(record):
            if level >= MAX_LEVELS:
                report_limit(MAX_LEVELS, "levels")
                return
            members, owners = sets.setdefault(inner_path, ([], []))
            members += children
            owners += [row] * len(children)
    for inner_path, (members, owners) in sets.items():
        _add_list(tables, members, inner_path[-1], ".".join((path, *inner_path)), index, owners, level + 1)


def _scalars(record: dict[str, Any], prefix: str, level: int) -> Iterator[tuple[str, str]]:
    for key, value in record.items():
        if isinstance(value, dict):
            if level < MAX_LEVELS:
                yield from _scalars(value, f"{prefix}{key}.", level + 1)
            elif value:
                report_limit(MAX_LEVELS, "levels")
        elif not isinstance(value, list):
            if not (isinstance(value, str) and value.startswith(("[{", '{"'))):
                yield _text(prefix + key), _text(value)
        elif value and not any(isinstance(item, dict | list) for item in value):
            yield _text(prefix + key), ", ".join(map(_text, value))


def _text(value: object) -> str:
    if value is None:
        return ""
    text = str(value).lower() if isinstance(value, bool) else str(value)
    if "<" in text:
        text = unescape(_TAG.sub("", text))
    return collapse(text.encode(errors="replace").decode())  # JSON may hold half a surrogate pair
