"""The sets of rows whose changes are logged: each entity, the catalogue's products, stories, and all events."""

from collections.abc import Collection, Iterable
from dataclasses import dataclass

from gleanery.project.domain import Domain
from gleanery.warehouse.rendering import table_name

EVENTS = "events"
PRODUCTS = "products.product"

# A product counts as changed when one of its offers does, since its prices and pictures come from them.
_PRODUCTS = """
    from products.product left join (
        select product_id as id, sum(hash(*columns(link.* exclude (last_seen_at)), image)) as offers
        from products.product_offer as link join products.offer on offer.id = offer_id group by all
    ) using (id)"""
OTHER_EVENTS = ("price_changed", "reported")
"""Those that no domain file declares."""
_EVENTS = {
    "staging.event": """
        select
            domain, event, entity, id as record_id, parent_id, city, site, attribute, previous_value, value,
            changed_at as happened_at, source_url as url
        from staging.event""",
    "products.price_change": """
        select distinct
            'products' as domain, 'price_changed' as event, 'offer' as entity, offer_id as record_id,
            product_id as parent_id, city, site, 'price' as attribute, previous_price::varchar as previous_value,
            price::varchar as value, currency, changed_at as happened_at, url
        from products.price_change
        join (select distinct id as offer_id, city from products.offer_history) using (offer_id)""",
    "news.event": """
        select
            'news' as domain, 'reported' as event, 'event' as entity, id::varchar as record_id,
            story_id::varchar as parent_id, headline as value, coalesce(first_published_at, last_seen_at) as happened_at
        from news.event""",
}
# A news event keeps its id while its headline and first report change.
_EVENT_ID = """
    if(domain = 'news' and event = 'reported', 'news-' || record_id,
        md5(concat_ws('/', record_id, parent_id, site, event, attribute, epoch_us(happened_at))))"""


@dataclass(frozen=True)
class ChangeFeed:
    name: str
    query: str
    """Its rows, each with a unique `id`."""
    tables: tuple[str, ...]
    """Those that the query reads."""
    is_entity: bool = False


def entity_names(domains: Iterable[Domain]) -> list[str]:
    return [f"{domain.name}.{entity}" for domain in domains for entity in domain.entities]


def change_feeds(entities: Iterable[str], tables: Collection[str]) -> dict[str, ChangeFeed]:
    """The feeds of a warehouse that has these tables."""
    feeds = [ChangeFeed(name, f"from {table_name(name)}", (name,), is_entity=True) for name in entities]
    feeds += [
        ChangeFeed(PRODUCTS, _PRODUCTS, (PRODUCTS, "products.product_offer", "products.offer")),
        ChangeFeed("news.story", "from news.story", ("news.story",)),
    ]
    return {feed.name: feed for feed in feeds if set(feed.tables) <= set(tables)} | {EVENTS: events_feed(tables)}


def events_feed(tables: Collection[str]) -> ChangeFeed:
    """The domain files' events, price changes and news events, in one shape."""
    sources = tuple(name for name in _EVENTS if name in tables or name == "staging.event")
    parts = [*(_EVENTS[name] for name in sources), "select null::varchar as currency where false"]
    return ChangeFeed(EVENTS, f"select {_EVENT_ID} as id, * from ({' union all by name '.join(parts)})", sources)
