"""The JSON Lines files of `gleanery map-columns`."""

import json
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any, NamedTuple, TypeVar

from gleanery.domain.columns.similarity import ColumnSample, KnownColumns
from gleanery.errors import InputError
from gleanery.project.user_files import MAX_DATA_BYTES, numbered_lines, read_text

Item = TypeVar("Item")


class ColumnQuery(NamedTuple):
    id: object
    known: KnownColumns
    column: ColumnSample


def read_known(path: Path) -> dict[str, KnownColumns]:
    """Each domain's attributes, with the columns that they have had."""
    domains: dict[str, dict[str, list[ColumnSample]]] = {}
    for item in _items(path, _domain, '{"domain", "attributes": [{"name", "seen": [{"label", "values"}]}]}'):
        if isinstance(item, InputError):
            raise item
        for name, columns in item[1]:
            domains.setdefault(item[0], {}).setdefault(name, []).extend(columns)
    if not domains:
        raise InputError(path, "declares no attribute.")
    return {name: KnownColumns(attributes) for name, attributes in domains.items()}


def read_questions(path: Path, known: dict[str, KnownColumns]) -> Iterator[ColumnQuery | InputError]:
    """The columns to map. A line that cannot be read gives its error, and does not stop the others."""

    def question(line: Any) -> ColumnQuery:
        domain = next(iter(known)) if len(known) == 1 and "domain" not in line else str(line["domain"])
        if domain not in known:
            raise ValueError(f"the domain `{domain}` is not among the known ones ({', '.join(known)})")
        return ColumnQuery(line["id"], known[domain], _column(line))

    return _items(path, question, '{"id", "domain", "label", "values"}')


def _items(path: Path, read: Callable[[Any], Item], shape: str) -> Iterator[Item | InputError]:
    for number, line in numbered_lines(read_text(path, MAX_DATA_BYTES)):
        try:
            yield read(json.loads(line))
        except (json.JSONDecodeError, RecursionError):
            yield InputError(path, f"is not JSON. Write one object on each line: {shape}", number)
        except KeyError as error:
            yield InputError(path, f"has no {error}. A line is {shape}", number)
        except (TypeError, AttributeError):
            yield InputError(path, f"is not of the form {shape}", number)
        except ValueError as error:
            yield InputError(path, str(error), number)


def _domain(line: Any) -> tuple[str, list[tuple[str, list[ColumnSample]]]]:
    attributes = [(str(one["name"]), list(map(_column, one.get("seen") or ()))) for one in line["attributes"]]
    return str(line["domain"]), attributes


def _column(entry: Any) -> ColumnSample:
    values = entry.get("values") or []
    if not isinstance(values, list):
        raise ValueError("`values` should be a list of the column's cells")
    return ColumnSample(str(entry["label"] or ""), [str(value) for value in values if value is not None])
