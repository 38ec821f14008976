"""What the published warehouse holds. It is kept beside the file, so that finding nothing to do needs no DuckDB."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from gleanery.project.folder import Project
from gleanery.storage.derived import read_derived
from gleanery.storage.files import write_stored


@dataclass
class TableReport:
    """One table as it was last built, or the `error` that kept it from being built."""

    version: str = ""
    columns: list[list[str]] = field(default_factory=list)
    """The name, type and meaning of each."""
    row_count: int | None = None
    preview: list[dict[str, Any]] = field(default_factory=list)
    error: str = ""


@dataclass
class Receipt:
    layout: str
    signatures: dict[str, str] = field(default_factory=dict)
    stamp: list[int] = field(default_factory=list)
    rebuilt_bytes: int = 0
    checks: dict[str, list[dict[str, Any]]] = field(default_factory=dict)
    tables: dict[str, TableReport] = field(default_factory=dict)
    """By `schema.table`, in build order."""


def load_receipt(project: Project) -> Receipt | None:
    """None if there is no warehouse, or no receipt that can be used. The next publishing then rebuilds both."""
    stored = read_derived(_path(project)) if project.warehouse_path.exists() else None
    if not stored or "tables" not in stored:
        return None
    return Receipt(**stored | {"tables": {name: TableReport(**table) for name, table in stored["tables"].items()}})


def save_receipt(project: Project, receipt: Receipt) -> None:
    write_stored(_path(project), receipt)


def _path(project: Project) -> Path:
    return project.warehouse_path.with_suffix(".json")
