"""Sentences for people, kept as a key and values until the portal or an alert words them in its reader's language.

Each package keeps its wording in `messages/<area>.toml`, as lines of `key = ["English", "中文"]`:

- `{name}` takes a value, with Python's formats. A value may be another message; `{name:capital}` begins a sentence.
- `{name:clause}` drops a value's full stop, and `{name:cut80}` shortens it.
- A list is joined by commas, or as `{name:clauses}`, `{name:sentences}` or `{name:lines}`.
- `one|several` is chosen by the value `count`.
- A third text is advice that names a command. Terminals and Dagster show it, and the portal and alerts do not.
"""

import tomllib
from collections.abc import Callable, Iterable, Mapping
from functools import cache, lru_cache
from pathlib import Path
from typing import Any, Self

import orjson

LANGUAGES = ("en", "zh")

_SEPARATORS = {"": (", ", "、"), "clauses": ("; ", "；"), "sentences": (" ", ""), "lines": ("\n", "\n")}
_MARK = "$message"


class Message(str):
    """English text that remembers its key and values, so that `worded` can give it in another language.

    An f-string, `+` or `join` gives plain English. To build on a message, pass it to another as a value.
    """

    key: str
    values: Mapping[str, Any]

    def __new__(cls, key: str, /, **values: object) -> Self:
        values = {name: _storable(value) for name, value in values.items()}
        english, _, *advice = wording(key)
        message = super().__new__(cls, _fill(" ".join([english, *advice]), values, None))
        message.key, message.values = key, values
        return message

    def __getnewargs_ex__(self) -> tuple[tuple[str], Mapping[str, Any]]:
        return (self.key,), self.values

    def __str__(self) -> str:
        return self  # so that `str(error)` is still a message

    def with_texts(self, change: Callable[[str], str]) -> "Message":
        """The same message, with `change` applied to each text among its values."""

        def changed(value: object) -> object:
            if isinstance(value, list):
                return list(map(changed, value))
            return change(value) if isinstance(value, str) else value

        return Message(self.key, **{name: changed(value) for name, value in self.values.items()})


def term(english: str, chinese: str) -> str:
    """A name that is worded elsewhere, such as an attribute's in its domain file."""
    return Message("general.term", english=english, chinese=chinese) if chinese else english


def sentences(parts: Iterable[str]) -> str:
    """Messages one after another. Blank ones are skipped."""
    kept = [part for part in parts if part]
    return Message("general.sentences", parts=kept) if len(kept) > 1 else next(iter(kept), "")


def clauses(parts: Iterable[str]) -> str:
    """Messages with semicolons between them. Blank ones are skipped."""
    kept = [part for part in parts if part]
    return Message("general.clauses", parts=kept) if len(kept) > 1 else next(iter(kept), "")


def technical(detail: str | Exception) -> str:
    """A library's own words, which stay English and are marked as such in Chinese."""
    text = f"{type(detail).__name__}: {detail}" if isinstance(detail, Exception) else detail
    return Message("general.technical", detail=text)


def cut_to(text: str, length: int) -> str:
    """One line of at most `length` characters in any language. A message's values are cut too, to bound its store."""
    if not isinstance(text, Message):
        return _cut(" ".join(text.replace("\0", " ").split()), length)
    kept = text.with_texts(lambda value: cut_to(value, length))
    return kept if len(kept) <= length else Message("general.cut", text=kept, length=length)


def has_key(text: object, key: str) -> bool:
    """Whether this is the message `key`, or has it among its values. Code asks this, and never reads the English."""
    if isinstance(text, Message):
        return text.key == key or has_key(list(text.values.values()), key)
    return isinstance(text, list | tuple) and any(has_key(part, key) for part in text)


def column_has_key(column: str, key: str) -> str:
    """`has_key` as an SQL condition on a column that `to_column` filled."""
    return f"""instr({column}, '"{_MARK}":"{key}"') > 0"""


def worded(text: str, language: str) -> str:
    """A message in `language`. Other text, such as a site's words or a reason stored by 0.1.0, stays as it is."""
    return say(language, text.key, **text.values) if isinstance(text, Message) else text


def say(language: str, key: str, /, **values: object) -> str:
    return _fill(wording(key)[LANGUAGES.index(language)], values, language)


def wording(key: str) -> list[str]:
    """Raises KeyError for an unknown key."""
    area, _, name = key.partition(".")
    return _area(area)[name]


def keys_of(area: str) -> list[str]:
    """The names in one file, in its order."""
    return list(_area(area))


def is_known(key: str) -> bool:
    area, _, name = key.partition(".")
    return area in area_files() and name in _area(area)


@cache
def area_files() -> dict[str, Path]:
    library = Path(__file__).parent
    return {path.stem: path for depth in ("*", "*/*") for path in library.glob(f"{depth}/messages/*.toml")}


def packed(value: Any) -> Any:
    """Lists and mappings for JSON, with each message as its key, its values and its English."""
    if isinstance(value, Message):
        return {_MARK: value.key, "values": packed(value.values), "text": "".join(value)}
    if isinstance(value, Mapping):
        return {name: packed(item) for name, item in value.items()}
    return list(map(packed, value)) if isinstance(value, list | tuple) else value


def unpacked(value: Any) -> Any:
    """The reverse of `packed`. A message whose key or fields have since changed comes back as its English."""
    if isinstance(value, list):
        return list(map(unpacked, value))
    if not isinstance(value, dict):
        return value
    if _MARK not in value:
        return {name: unpacked(item) for name, item in value.items()}
    try:
        return Message(value[_MARK], **unpacked(value["values"]))
    except (KeyError, ValueError):
        return value["text"]


def to_json(value: object) -> bytes:
    """JSON of any data, dataclasses included, with its messages packed. What JSON has no type for becomes text."""
    return orjson.dumps(value, default=_for_json, option=orjson.OPT_PASSTHROUGH_SUBCLASS)


def from_json(stored: bytes | str) -> Any:
    has_message = _MARK in stored if isinstance(stored, str) else _MARK.encode() in stored
    return unpacked(orjson.loads(stored)) if has_message else orjson.loads(stored)


def to_column(text: str) -> str:
    """A message for a store's text column. Plain text is kept as it is."""
    return orjson.dumps(packed(text)).decode() if isinstance(text, Message) else text


@lru_cache(maxsize=256)  # thousands of dead links have the same note
def from_column(stored: str) -> str:
    return str(unpacked(orjson.loads(stored))) if stored.startswith(f'{{"{_MARK}":') else stored


@cache
def _area(name: str) -> dict[str, list[str]]:
    return tomllib.loads(area_files()[name].read_text("utf-8"))


def _cut(text: str, length: int) -> str:
    return text if len(text) <= length else text[: length - 1] + "…"


def _for_json(value: object) -> object:
    if isinstance(value, Message):
        return packed(value)
    if isinstance(value, dict | list):
        return dict(value) if isinstance(value, dict) else list(value)
    return int(value) if isinstance(value, int) else "".join(str(value))


def _storable(value: object) -> object:
    """Paths, errors, decimals and dates become text, which JSON holds and masking reaches."""
    if isinstance(value, list | tuple):
        return list(map(_storable, value))
    return value if value is None or isinstance(value, str | int | float) else str(value)


def _fill(template: str, values: Mapping[str, object], language: str | None) -> str:
    """With no language, the result is for a terminal: English, with the advice of the messages inside it."""
    one, _, several = template.partition("|")
    chosen = several if several and values["count"] != 1 else one
    return chosen.format_map({name: _Value(value, language) for name, value in values.items()})


class _Value:
    """Formats one value of a message."""

    def __init__(self, value: object, language: str | None) -> None:
        self.value, self.language = value, language

    def __format__(self, spec: str) -> str:
        if isinstance(self.value, list | tuple):
            separator = _SEPARATORS[spec][self.language == "zh"]
            texts = [format(_Value(item, self.language)) for item in self.value]
            if not separator:  # English that 0.1.0 stored needs its spaces on a Chinese page too
                texts[:-1] = [f"{text} " if text.endswith(".") else text for text in texts[:-1]]
            return separator.join(texts)
        value = worded(self.value, self.language) if self.language and isinstance(self.value, str) else self.value
        if spec.startswith("cut"):
            return _cut(f"{value}", int(spec.removeprefix("cut")))
        if spec == "capital":
            return f"{value}"[:1].upper() + f"{value}"[1:]
        return f"{value}".rstrip(".。") if spec == "clause" else format(value, spec)

    def __repr__(self) -> str:
        return repr(self.value)
