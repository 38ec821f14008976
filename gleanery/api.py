"""A project's data from Python, as DataFrames.

>>> import gleanery
>>> project = gleanery.open_project("my-project")
>>> project.table("real_estate.unit", city="shenyang")
"""

import os
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import duckdb
import pandas as pd

from gleanery.project.folder import Project, load_project
from gleanery.warehouse.explain import explain
from gleanery.warehouse.export import export
from gleanery.warehouse.file_places import with_places
from gleanery.warehouse.reading import TABLE_LIST, check_query, connect, query_errors, table_query


@dataclass(frozen=True, repr=False)
class ProjectData:
    """Every call reads the newest warehouse and holds nothing open. Mistakes raise `GleaneryError`."""

    _project: Project

    def __repr__(self) -> str:
        return f"gleanery.open_project({str(self._project.root)!r})"

    def tables(self) -> pd.DataFrame:
        """Each table's name and description."""
        return self.sql(TABLE_LIST)

    def table(self, name: str, city: str | None = None, where: str | None = None) -> pd.DataFrame:
        """The rows of `schema.table`, perhaps only those of one city or that meet a SQL condition."""
        with self.connect() as connection:
            query = table_query(connection, name, city, where)
        return self.sql(query)

    def sql(self, query: str, parameters: Sequence[object] = ()) -> pd.DataFrame:
        """The result of a read-only query, with `parameters` in place of its question marks."""
        with self.connect() as connection, query_errors():
            return connection.execute(check_query(connection, query), parameters).df()

    def explain(self, record_id: str) -> pd.DataFrame:
        """Each value of a record with its site, URL, snapshot, label, original text and place in a file."""
        with self.connect() as connection:
            return pd.DataFrame(with_places(self._project, connection, explain(connection, record_id)).origins)

    def export(self, name: str, path: str | os.PathLike[str], city: str | None = None, where: str | None = None) -> int:
        """Write a table or a query to an .xlsx, .csv, .parquet or .jsonl file, and return the number of rows."""
        with self.connect() as connection:
            query = table_query(connection, name, city, where)
        return export(self._project, query, Path(path)).rows

    def connect(self) -> duckdb.DuckDBPyConnection:
        """A read-only DuckDB connection to the warehouse as it is now. Later updates do not show in it."""
        return connect(self._project)


def open_project(folder: str | os.PathLike[str] | None = None) -> ProjectData:
    """Open a project folder: by default `$GLEANERY_PROJECT`, then the current folder."""
    return ProjectData(load_project(Path(folder or os.environ.get("GLEANERY_PROJECT") or ".").expanduser()))
