"""Rows into Parquet by way of JSON Lines, since importing Arrow costs more than a small site's whole extraction."""

import filecmp
import json
import shutil
from collections.abc import Iterable, Mapping
from decimal import Decimal
from pathlib import Path
from typing import TYPE_CHECKING

import orjson

from gleanery.observations.sql import file_cursor, file_pattern, literal
from gleanery.storage.checksums import checksum_path, matches_checksum, save_checksum
from gleanery.storage.files import replacing

if TYPE_CHECKING:
    from duckdb import DuckDBPyConnection

# A row group is held in memory while it is written, and a row can be a whole article.
PARQUET_OPTIONS = "format parquet, compression zstd, compression_level 1, row_group_size 16384, use_tmp_file false"
DEFAULT_LINE_BYTES = 1 << 20


def to_json(content: object) -> bytes:
    """Canonical JSON, in which equal values give equal bytes."""
    try:
        return orjson.dumps(content, default=_plain, option=orjson.OPT_SORT_KEYS)
    except TypeError:  # half of a surrogate pair, as scripts on pages can hold
        text = json.dumps(content, default=_plain, sort_keys=True, ensure_ascii=False, separators=(",", ":"))
        return text.encode(errors="replace")


def _plain(value: object) -> object:
    if isinstance(value, Decimal):
        text = str(value.normalize())  # twice as quick as formatting it
        return f"{value.normalize():f}" if "E" in text else text
    return list(value) if isinstance(value, tuple) else str(value)


class RowWriter:
    """Buffers rows on disk for DuckDB to load, so that memory use does not grow with their number."""

    def __init__(self, spool: Path, columns: Mapping[str, str]) -> None:
        self.count = 0
        self._spool, self._columns = spool, columns
        self._file = spool.open("wb", buffering=1 << 18)
        self._longest = DEFAULT_LINE_BYTES

    def add(self, row: Mapping[str, object]) -> None:
        self._longest = max(self._longest, self._file.write(to_json(row) + b"\n"))
        self.count += 1

    def query(self) -> str:
        """A query for the rows. None can be added after this."""
        self._file.close()
        columns = ", ".join(f"{literal(name)}: {literal(kind)}" for name, kind in self._columns.items())
        options = f"columns = {{{columns}}}, maximum_object_size = {self._longest}, hive_partitioning = false"
        return f"from read_ndjson({file_pattern(self._spool)}, {options})"

    def finish(self, connection: "DuckDBPyConnection", path: Path, select: str = "") -> None:
        connection.execute(f"copy ({select} {self.query()}) to {literal(path)} ({PARQUET_OPTIONS})")

    def close(self) -> None:
        self._file.close()
        self._spool.unlink(missing_ok=True)


def write_rows(path: Path, columns: Mapping[str, str], rows: Iterable[Mapping[str, object]]) -> None:
    """Replace a Parquet file. `columns` gives DuckDB's type for each; a file that would be the same keeps its date."""
    with replacing(path) as scratch, file_cursor() as connection:
        writer = RowWriter(scratch.with_suffix(".jsonl"), columns)
        try:
            for row in rows:
                writer.add(row)
            writer.finish(connection, scratch)
        finally:
            writer.close()
        if path.exists() and filecmp.cmp(path, scratch, shallow=False):
            shutil.copystat(path, scratch)  # so that no model reruns
        checksum_path(path).unlink(missing_ok=True)  # or a reader could find the new file with the old checksum
    save_checksum(path)


def is_sound_parquet(path: Path) -> bool:
    """Whether the file is there and undamaged. One without a checksum is read through once, and then given one."""
    if (is_matching := matches_checksum(path)) is not None:
        return is_matching
    import duckdb

    try:
        with file_cursor() as connection:
            connection.execute(f"select max(hash(row)) from read_parquet({file_pattern(path)}) as row").fetchall()
    except (duckdb.Error, UnicodeDecodeError):  # DuckDB's message may quote the damaged bytes
        return False
    save_checksum(path)
    return True
