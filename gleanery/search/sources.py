"""The warehouse's products and records as entries of the search index."""

from collections.abc import Iterator
from datetime import UTC, datetime
from typing import TYPE_CHECKING

from gleanery.observations.sql import identifier, literal, stream
from gleanery.project.domain import Domain, Entity
from gleanery.search.index import IndexEntry, record_band
from gleanery.warehouse.rendering import table_name

if TYPE_CHECKING:
    from duckdb import DuckDBPyConnection

ADDRESS_ATTRIBUTES = ("url", "image")  # texts that nobody searches for
SEPARATOR = " · "

_SPECIFICATIONS = f"""
    case when json_valid(specifications)
    then nullif(array_to_string(specifications ->> '$.*', '{SEPARATOR}'), '') end"""
PRODUCTS = f"""
    with offered as (
        select
            product_id, currency, count(*) as offers,
            min(price) filter (is_comparable) as lowest, max(price) filter (is_comparable) as highest,
            first(url order by not is_comparable, price, offer_id) as url
        from products.product_offer group by all
    ),
    priced as (
        from offered
        qualify row_number() over (partition by product_id order by lowest is null, offers desc, currency) = 1
    ),
    named as (
        select
            product_id, list(distinct link.site order by link.site) as sites,
            list(distinct link.city order by link.city) as cities,
            string_agg(distinct link.name, '{SEPARATOR}' order by link.name) as names,
            epoch(min(first_seen_at)) as dated
        from products.product_offer as link join products.offer on offer.id = offer_id group by all
    )
    select
        id, 'product' as kind, 0 as position, null as within, coalesce(title, id) as title,
        concat_ws('{SEPARATOR}', brand, model, category, names, description, {_SPECIFICATIONS}) as body,
        sites, cities, dated, url, lowest, highest, priced.currency
    from products.product left join priced on priced.product_id = id left join named on named.product_id = id
    union all
    select
        id, 'offer', 1, null, coalesce(name, id), concat_ws('{SEPARATOR}', brand, model, sku, {_SPECIFICATIONS}),
        [site], [city], epoch(first_seen_at), coalesce(url, source_url), price, price, currency
    from products.offer where id in (select offer_id from products.unmatched_offer)
"""


def records_query(domain: Domain, city: str) -> str:
    """One city's records, with the columns of `PRODUCTS`. Numbered ones are found through their parents instead."""
    indexed = [name for name in domain.entities if not domain.is_numbered(name)]
    return " union all ".join(_entity_query(domain, name, position, city) for position, name in enumerate(indexed))


def changed_entries(
    connection: "DuckDBPyConnection", query: str, scope: str, unseen: dict[str, int]
) -> Iterator[IndexEntry]:
    """The rows whose digests are not those in `unseen`, which is left with the ids that have no row."""
    rows = stream(connection, f"select (hash(entry) >> 1)::bigint, entry.* from ({query}) as entry")
    for row in rows:
        if unseen.pop(row[1], None) != row[0]:
            digest, entry_id, kind, position, within, title, body, sites, cities, dated, *shown = row
            body = SEPARATOR.join(dict.fromkeys(body.split(SEPARATOR)))  # specifications repeat the brand and model
            details = dict(zip(("url", "lowest", "highest", "currency", "within"), (*shown, within), strict=True))
            yield IndexEntry(
                id=entry_id,
                scope=scope,
                kind=kind,
                band=record_band(position),
                title=title,
                # With its ancestors' names in the body, a project's name ranks the project above its buildings.
                body=f"{within} {title} {body}" if within else body,
                sites=sites or (),
                cities=cities or (),
                dated_at=datetime.fromtimestamp(dated, UTC) if dated else None,
                details=details,
                digest=digest,
            )


def _entity_query(domain: Domain, name: str, position: int, city: str) -> str:
    entity, ancestors = domain.entities[name], domain.ancestors(name)
    joins, names = [], []
    for depth, ancestor in enumerate(ancestors, 1):
        link = f"t{depth}.id = t{depth - 1}.{identifier(ancestor + '_id')} and t{depth}.city = {literal(city)}"
        joins.append(f"left join {table_name(f'{domain.name}.{ancestor}')} as t{depth} on {link}")
        names.append(_title(domain.entities[ancestor], f"t{depth}"))
    within = f"concat_ws(' ', {', '.join(reversed(names))})" if names else "null"
    title = _title(entity, "t0")
    texts = [
        f"nullif(t0.{identifier(key)}, {title})"
        for key, attribute in entity.attributes.items()
        if attribute.type in ("text", "identifier") and key not in ADDRESS_ATTRIBUTES
    ]
    return f"""
        select
            t0.id, {literal(name)}, {position}, {within}, coalesce({title}, t0.id),
            concat_ws('{SEPARATOR}', {", ".join(texts) or "null"}), coalesce(fused.sites, [t0.site]), [t0.city],
            epoch(t0.first_seen_at), t0.source_url, null, null, null
        from {table_name(f"{domain.name}.{name}")} as t0 {" ".join(joins)}
        left join (
            select id, list(distinct site order by site) as sites from quality.alias
            where domain = {literal(domain.name)} and entity = {literal(name)} and city = {literal(city)} group by id
        ) as fused on fused.id = t0.id
        where t0.city = {literal(city)}"""


def _title(entity: Entity, table: str) -> str:
    """The first value that a record has among its keys and required attributes, names before numbers."""
    required = [name for name, attribute in entity.attributes.items() if attribute.required]
    names = list(dict.fromkeys([*(part for key in entity.key for part in key), *required]))
    names.sort(key=lambda name: (entity.attributes[name].type != "text", entity.attributes[name].type != "identifier"))
    return f"coalesce({', '.join(f'{table}.{identifier(name)}::varchar' for name in names) or 'null'})"
