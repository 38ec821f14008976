"""Whether two logs were read from the same pages, as when a site is crawled again under another name."""

from functools import lru_cache
from pathlib import Path

from gleanery.observations.sql import file_cursor, read_parquet


@lru_cache(maxsize=256)
def share_a_page(paths: tuple[Path, ...], others: tuple[Path, ...]) -> bool:
    """Compares request keys, which tell apart two cities that post to one address. A log's files never change."""

    def keys(files: tuple[Path, ...]) -> str:
        return f"select nullif(pages ->> '$[0][1]', '') as key from {read_parquet(files, {'pages': 'varchar'})}"

    with file_cursor() as connection:
        query = f"select 1 from ({keys(paths)}) as own semi join ({keys(others)}) as other using (key) limit 1"
        return bool(connection.execute(query).fetchall())
