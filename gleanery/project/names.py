"""Names that people choose. They become folders, partition keys and SQL names, so they are checked before any use."""

import re
from collections.abc import Callable, Sequence
from typing import Annotated

from pydantic import AfterValidator

from gleanery.errors import InputError
from gleanery.messages import Message

OneOrMore = str | Sequence[str] | None

MAX_NAME_LENGTH = 60
_NAME = re.compile(r"\w(?:[\w .·()（）-]*[\w)）])?")
_DEVICE = re.compile(r"(?:con|prn|aux|nul|com\d|lpt\d)(?:\..*)?", re.IGNORECASE)  # no folder on Windows
_SQL_NAME = re.compile(r"[a-z][a-z0-9_]{0,62}")

TAKEN_SCHEMAS = frozenset(
    {"information_schema", "main", "memory", "pg_catalog", "promoted", "quality", "staged", "staging", "system", "temp"}
    | {"warehouse"}
)
TAKEN_COLUMNS = frozenset(
    {"city", "first_seen_at", "id", "ignore", "last_seen_at", "parent_id", "site", "urls", "valid_from", "valid_to"}
    | {"rejected", "source_url", "unmapped"}
)


def several(names: OneOrMore) -> tuple[str, ...]:
    """The distinct names of an argument that takes one, a list or None."""
    return (names,) if isinstance(names, str) else tuple(dict.fromkeys(names or ()))


def check_name(name: str) -> str:
    if len(name) > MAX_NAME_LENGTH or not _NAME.fullmatch(name):
        raise ValueError(Message("settings.bad_name", name=name, max_name_length=MAX_NAME_LENGTH))
    if _DEVICE.fullmatch(name):
        raise ValueError(Message("settings.windows_name", name=name))
    return name


def checked_argument(source: str, check: Callable[[str], str], value: str) -> str:
    """Apply a setting's validator to a value that came from an option or a form, named by `source`."""
    try:
        return check(value)
    except ValueError as error:
        raise InputError(source, str(error)) from None


def check_sql_name(name: str, taken: frozenset[str] = frozenset()) -> str:
    if not _SQL_NAME.fullmatch(name):
        likely = re.sub(r"[^a-z0-9]+", "_", name.lower()).strip("_")
        fix = (
            Message("settings.write_this", likely=likely)
            if _SQL_NAME.fullmatch(likely)
            else Message("settings.chinese_id")
        )
        raise ValueError(Message("settings.sql_name", name=name, fix=fix))
    if name in taken:
        raise ValueError(Message("settings.taken_name", name=name))
    return name


def _check_entity_name(name: str) -> str:
    if name.endswith("_history"):
        raise ValueError(Message("settings.history_name"))
    return check_sql_name(name)


Name = Annotated[str, AfterValidator(check_name)]
DomainName = Annotated[str, AfterValidator(lambda name: check_sql_name(name, TAKEN_SCHEMAS))]
EntityName = Annotated[str, AfterValidator(_check_entity_name)]
AttributeName = Annotated[str, AfterValidator(lambda name: check_sql_name(name, TAKEN_COLUMNS))]
