"""Labelled pages: "on this saved page, the right value of this field is X"."""

import dataclasses
import json
import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, NamedTuple

from filelock import FileLock

from gleanery.errors import InputError, os_cause, refuse_newer_format
from gleanery.messages import Message, technical
from gleanery.page.parse import Page, parse_page
from gleanery.project.names import check_name
from gleanery.project.user_files import numbered_lines, read_text
from gleanery.storage.files import write_text
from gleanery.storage.hashing import hex_hash
from gleanery.text.credentials import masked
from gleanery.text.normal import Unreadable, encodable, label_key

FORMAT = 1
MAX_EXAMPLES = 50  # learning compares every page with every other, and gains nothing from this many
_SAMPLE_LINE = '{"file": "page.html", "values": {"price": ["12.50"]}}'


class TaughtColumn(NamedTuple):
    """A list, by its markup and labels, and one of its columns, counted from 0."""

    pattern: str
    labels: tuple[str, ...]
    place: int


@dataclass(frozen=True)
class LabelledPage:
    """One line of an examples file. A field with no values is absent from the page."""

    file: str
    url: str
    values: Mapping[str, Sequence[str]]
    line: int = 0
    columns: Mapping[str, TaughtColumn] = dataclasses.field(default_factory=dict)
    """The fields whose value is a cell of a list, and stands for its whole column."""


def site_examples_path(root: Path, site: str) -> Path:
    return root / "decisions" / "examples" / check_name(site) / "examples.jsonl"


def load_examples(path: Path) -> list[LabelledPage]:
    lines = list(numbered_lines(read_text(path)))
    examples = [_parse_line(path, number, line) for number, line in lines[:MAX_EXAMPLES]]
    if len(lines) > MAX_EXAMPLES:
        raise InputError(path, Message("example_file.too_many", max_examples=MAX_EXAMPLES))
    return examples


def open_example(path: Path, example: LabelledPage, root: Path | None = None) -> Page:
    """The page that a line of the file at `path` names, under `root` or else beside that file."""
    file = (root or path.parent) / example.file.replace("\\", "/")
    try:
        page = parse_page(file.read_bytes(), example.url)
    except (OSError, ValueError) as error:
        cause = os_cause(error) if isinstance(error, OSError) else technical(str(error))
        raise InputError(path, Message("example_file.unreadable_page", file=file, cause=cause), example.line) from None
    if isinstance(page, Unreadable):
        raise InputError(path, Message("example_file.unreadable_page", file=file, cause=page.reason), example.line)
    return page


def teach(
    root: Path, site: str, url: str, html: str, field: str, values: Sequence[str], column: TaughtColumn | None = None
) -> None:
    """Keep a field's right values with a copy of the page, which outlives the snapshot."""
    page = parse_page(html.encode(errors="replace"), url)
    shown = "" if isinstance(page, Unreadable) else label_key.__wrapped__("".join(map(str, page.root.itertext())))
    for value in values:
        if not label_key(value) or label_key(value) not in shown:
            raise InputError(url, Message("lessons.not_shown", text=value[:80]))
    path = site_examples_path(root, site)
    path.parent.mkdir(parents=True, exist_ok=True)
    file = f"{hex_hash(html, 16, 'sha256')}.html"
    with FileLock(path.with_name(".lock")):
        examples = {example.file: example for example in (load_examples(path) if path.exists() else ())}
        if file not in examples and len(examples) >= MAX_EXAMPLES:
            raise InputError(path, Message("example_file.full", max_examples=MAX_EXAMPLES))
        old = examples.get(file, LabelledPage(file, masked(url), {}))
        columns = {name: one for name, one in {**old.columns, field: column}.items() if one}
        examples[file] = replace(old, values={**old.values, field: list(values)}, columns=columns)
        write_text(path.parent / file, encodable(masked(html)))
        _save(path, examples.values())


def site_examples(root: Path, site: str) -> list[LabelledPage]:
    path = site_examples_path(root, site)
    return load_examples(path) if path.exists() else []


def forget(root: Path, site: str, file: str, field: str) -> None:
    """Take back one lesson. The copy of the page goes with its last one."""
    path = site_examples_path(root, site)
    if not path.exists():
        return
    with FileLock(path.with_name(".lock")):
        examples = {example.file: example for example in load_examples(path)}
        if (old := examples.get(file)) is None:
            return
        examples[file] = replace(old, values={name: texts for name, texts in old.values.items() if name != field})
        _save(path, (example for example in examples.values() if example.values))
        if not examples[file].values and re.fullmatch(r"[0-9a-f]{16}\.html", file):  # others are people's own
            (path.parent / file).unlink(missing_ok=True)


def _save(path: Path, examples: Iterable[LabelledPage]) -> None:
    lines = []
    for one in examples:
        lines.append({"format": FORMAT, "file": one.file, "url": one.url, "values": one.values})
        if columns := {name: column._asdict() for name, column in one.columns.items() if name in one.values}:
            lines[-1]["columns"] = columns
    write_text(path, "".join(json.dumps(line, ensure_ascii=False) + "\n" for line in lines))


def _parse_line(path: Path, number: int, line: str) -> LabelledPage:
    try:
        given = json.loads(line, parse_float=str, parse_int=str)
    except (ValueError, RecursionError) as error:
        cause = technical(getattr(error, "msg", "too deeply nested"))
        raise InputError(
            path, Message("example_file.bad_json", cause=cause, sample_line=_SAMPLE_LINE), number
        ) from None
    if (
        not isinstance(given, dict)
        or not isinstance(given.get("file"), str)
        or not isinstance(given.get("values"), dict)
    ):
        raise InputError(path, Message("example_file.incomplete", sample_line=_SAMPLE_LINE), number)
    if str(given.get("format")).isdecimal():
        refuse_newer_format(path, int(given["format"]), FORMAT)
    values: dict[str, list[Any]] = {}
    for name, value in given["values"].items():
        values[name] = [] if value is None else value if isinstance(value, list) else [value]
        if not all(isinstance(text, str) for text in values[name]):
            raise InputError(path, Message("example_file.not_text", name=name), number)
    try:
        columns = {name: _column(**column) for name, column in given.get("columns", {}).items()}
    except (AttributeError, TypeError, ValueError):
        cause = Message("example_file.bad_column")
        raise InputError(path, cause, number) from None
    return LabelledPage(given["file"], str(given.get("url") or ""), values, number, columns)


def _column(pattern: str, labels: list[str], place: str) -> TaughtColumn:
    if not 0 <= int(place) < len(labels):
        raise ValueError(place)
    return TaughtColumn(pattern, tuple(map(str, labels)), int(place))
