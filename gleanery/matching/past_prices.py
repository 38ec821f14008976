"""The prices that each offer has had, from the observations."""

from collections import defaultdict
from typing import NamedTuple

from gleanery.observations.log import COLUMNS, promoted_logs
from gleanery.observations.sql import open_duckdb, read_parquet, stream
from gleanery.project.folder import Project


class PastPrice(NamedTuple):
    price: float
    currency: str
    is_listed: bool
    """The shop's own list showed the same price."""


def past_prices(project: Project, domain: str) -> dict[str, list[PastPrice]]:
    """By offer id, oldest first. A reading that a later one of the same page corrected is left out."""
    found: dict[str, list[PastPrice]] = defaultdict(list)
    if not (paths := [path for log in promoted_logs(project, domain) for path in log.paths]):
        return found
    query = f"""
        with readings as (
            select
                id, revision, try_cast(facts ->> 'price' as double) as price, facts ->> 'currency' as currency,
                try_cast(facts ->> 'listed_price' as double) as listed_price,
                lead(is_correction) over (partition by id order by revision) as is_corrected
            from {read_parquet(paths, COLUMNS)} where entity = 'offer'
        )
        select id, price, coalesce(currency, ''), coalesce(price = listed_price, false)
        from readings where price > 0 and is_corrected is not true order by revision"""
    with open_duckdb() as connection:
        for offer_id, *values in stream(connection, query):
            found[offer_id].append(PastPrice(*values))
    return found
