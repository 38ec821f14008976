"""Telling a launch from the rest of a first crawl, on a site that has never been crawled whole."""

from dataclasses import dataclass, field
from typing import TYPE_CHECKING

from gleanery.observations.content import Content
from gleanery.observations.log import COLUMNS, ObservationLog
from gleanery.observations.proof import page_keys
from gleanery.observations.sql import read_parquet, stream

if TYPE_CHECKING:
    from duckdb import DuckDBPyConnection


@dataclass
class Arrivals:
    """A record is proven new if it stands in a list that was read whole without it, or under a record that is."""

    whole_pages: set[tuple[str, str]] = field(default_factory=set)
    """The pages of those lists, as the entity that each gave and its key."""
    _proven: set[str] = field(default_factory=set)

    def is_proven_new(self, content: Content) -> bool:
        """Ask about each record that was never stored, parents first."""
        if not self.whole_pages:
            return False
        is_in_whole_list = any((content.entity, key) in self.whole_pages for key in page_keys(content))
        if is_proven := is_in_whole_list or content.parent_id in self._proven:
            self._proven.add(content.id)
        return is_proven


def arrivals_for(connection: "DuckDBPyConnection", log: ObservationLog) -> Arrivals:
    """By the last crawl that accounted for its lists. After a whole crawl every arrival is new, and needs no proof."""
    manifest, rows = log.manifest, read_parquet(log.paths, COLUMNS)
    if (
        not manifest.accounted_revision
        or connection.execute(f"select 1 from {rows} where is_whole_crawl limit 1").fetchall()
    ):
        return Arrivals()
    query = f"""
        select distinct entity, unnest(pages ->> '$[*][1]') from {rows}
        where revision between 1 and {manifest.accounted_revision}"""
    short = set(manifest.short_pages)
    return Arrivals({(entity, key) for entity, key in stream(connection, query) if key not in short})
