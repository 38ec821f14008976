"""Correcting the times that a log stored while the machine's clock ran ahead."""

from datetime import UTC, datetime, timedelta
from pathlib import Path

from gleanery.observations.log import ObservationLog
from gleanery.observations.parquet import PARQUET_OPTIONS
from gleanery.observations.sql import file_pattern, literal, open_duckdb


def redate_log(log: ObservationLog, now: datetime, lead: timedelta) -> None:
    """Move each time after `now` back by `lead`, keeping the order of revisions. The caller holds the log's lock."""
    manifest, retired = log.manifest, [*log.paths, *log.unseen_paths]
    manifest.rewritten_revision = manifest.revision = manifest.revision + 1
    with open_duckdb() as connection:

        def rows(paths: list[Path]) -> str:
            files = ", ".join(map(file_pattern, paths))
            return f"read_parquet([{files}], hive_partitioning = false, union_by_name = true)"

        floor = datetime.min.replace(tzinfo=UTC)  # no time may pass one that was right
        if log.paths:
            query = f"select max(valid_from) from {rows(log.paths)} where valid_from <= ?"
            floor = (connection.execute(query, [now]).fetchall()[0][0] or floor) + timedelta(microseconds=1)

        def rewritten(kind: str, paths: list[Path], *columns: str) -> str:
            name, back = log.new_name(kind), f"to_microseconds({lead // timedelta(microseconds=1)})"
            moved = ", ".join(
                f"if({column} > {_instant(now)}, greatest({column} - {back}, {_instant(floor)}), {column}) as {column}"
                for column in columns
            )
            query = f"select * replace ({moved}) from {rows(paths)}"
            connection.execute(f"copy ({query}) to {literal(log.folder / name)} ({PARQUET_OPTIONS})")
            return name

        if log.paths:
            manifest.files = {rewritten("records", log.paths, "first_seen_at", "valid_from"): manifest.revision}
        if log.unseen_paths:
            manifest.unseen = rewritten("unseen", log.unseen_paths, "last_seen_at")

    def corrected(stored: str | None) -> str | None:
        return max(at - lead, floor).isoformat() if stored and (at := datetime.fromisoformat(stored)) > now else stored

    manifest.first_seen_at, manifest.seen_at = corrected(manifest.first_seen_at), corrected(manifest.seen_at)
    log.save(retired)


def _instant(at: datetime) -> str:
    return f"{literal(at.isoformat())}::timestamptz"
