"""Articles that people hand over in a file: JSON Lines, CSV or a workbook."""

import json
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from gleanery.documents.workbooks import is_workbook
from gleanery.errors import InputError
from gleanery.messages import Message
from gleanery.project.sheets import read_sheet
from gleanery.project.user_files import numbered_lines, read_bytes
from gleanery.text.decoding import SHEET_ENCODINGS, decode
from gleanery.text.normal import encodable

COLUMNS = {
    "id": ("编号",),
    "title": ("headline", "标题", "题目"),
    "text": ("body", "content", "正文", "内容", "文本"),
    "category": ("categories", "topic", "topics", "class", "label", "类别", "分类", "主题", "类目"),
    "published": ("published_at", "date", "发布时间", "日期", "时间"),
}


@dataclass(frozen=True)
class ArticleRow:
    line: int
    id: object
    """As the file gives it, or else the line's number."""
    title: str
    text: str
    fields: Mapping[str, object]


def read_entries(path: Path, required: Sequence[str] = ()) -> Iterator[ArticleRow | InputError]:
    """A line that cannot be read gives its error, and does not stop the others."""
    for line, fields in _rows(path, required):
        if isinstance(fields, InputError):
            yield fields
            continue
        if not isinstance(fields, dict):
            yield InputError(path, Message("topics.no_object"), line)
            continue
        title, text = fields.get("title") or "", fields.get("text") or ""
        if not isinstance(title, str) or not isinstance(text, str):
            yield InputError(path, Message("topics.not_text"), line)
        elif not (title + text).strip():
            yield InputError(path, Message("topics.empty_text"), line)
        else:
            title, text = encodable(title), encodable(text)
            yield ArticleRow(line, line if fields.get("id") in (None, "") else fields["id"], title, text, fields)


def _rows(path: Path, required: Sequence[str]) -> Iterator[tuple[int, object]]:
    raw = read_bytes(path)
    if not is_workbook(raw):
        content = decode(path, raw, SHEET_ENCODINGS)
        if path.suffix.lower() in (".jsonl", ".ndjson", ".json") or content.lstrip().startswith("{"):
            yield from _json_rows(content)
            return
    sheet = read_sheet(path, COLUMNS, required)
    if not {"text", "title"} & set(sheet.columns):
        raise InputError(path, Message("topics.no_text_column", found=", ".join(sheet.columns)[:200]))
    yield from ((row.place.number, row.cells) for row in sheet.rows)
    yield from ((0, InputError(path, sentence)) for sentence in sheet.left_out)


def _json_rows(content: str) -> Iterator[tuple[int, object]]:
    """The numbered rows of a JSON Lines file, or of a file that is one JSON array."""
    if content.lstrip().startswith("[") and isinstance(items := _parsed(content), list):
        yield from enumerate(items, 1)
        return
    yield from ((number, _parsed(line)) for number, line in numbered_lines(content))


def _parsed(text: str) -> object:
    try:
        return json.loads(text, strict=False)
    except (ValueError, RecursionError):
        return None
