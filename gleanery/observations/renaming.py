"""Rewriting the city and site that a log's rows name. Ids, revisions and times stay."""

from pathlib import Path

from gleanery.observations.log import writing
from gleanery.observations.manifest import Manifest
from gleanery.observations.parquet import PARQUET_OPTIONS
from gleanery.observations.sql import file_pattern, literal, open_duckdb
from gleanery.storage.checksums import checksum_path


def rename_log(folder: Path, city: str, site: str) -> None:
    """Safe to repeat after a kill: the new rows count only once the manifest is saved."""
    with writing(folder, Manifest(city, site, folder.name)) as log:
        manifest = log.manifest
        if (manifest.city, manifest.site) != (city, site):
            if log.paths:
                name, files = log.new_name("records"), ", ".join(map(file_pattern, log.paths))
                query = f"""
                    select * replace ({literal(city)} as city, {literal(site)} as site)
                    from read_parquet([{files}], hive_partitioning = false, union_by_name = true)"""
                with open_duckdb() as connection:
                    connection.execute(f"copy ({query}) to {literal(folder / name)} ({PARQUET_OPTIONS})")
                manifest.files = {name: manifest.revision}
            manifest.city, manifest.site = city, site
            log.save()
        for path in set(folder.glob("records-*.parquet")) - set(log.paths):  # or a lost manifest could list them again
            path.unlink()
            checksum_path(path).unlink(missing_ok=True)
