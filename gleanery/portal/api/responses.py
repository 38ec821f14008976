"""The objects that the API's responses hold."""

from gleanery.portal.api.shapes import (
    ANY,
    ANY_OBJECT,
    BOOLEAN,
    DAY,
    INTEGER,
    NUMBER,
    TEXT,
    TIME,
    ListOf,
    Nullable,
    Object,
    Shape,
)

TEXTS = ListOf(TEXT)
MAYBE_TEXT, MAYBE_TIME = Nullable(TEXT), Nullable(TIME)
COUNTS = ANY_OBJECT | {"additionalProperties": INTEGER}
ERROR = Object({"error": TEXT}, "Error")


def paged(**fields: Shape) -> Object:
    return Object({"total": INTEGER, "page": INTEGER, "pages": INTEGER, "next": MAYBE_TEXT, **fields})


def texts_or_null(*names: str) -> dict[str, Shape]:
    return dict.fromkeys(names, MAYBE_TEXT)


_RANGES = ListOf(ListOf(INTEGER))
_OF_SOME_HITS: dict[str, Shape] = {
    "published_at": MAYBE_TIME, "topics": TEXTS, "copies": INTEGER, "marks": TEXTS, "shops": INTEGER,
    **texts_or_null("currency", "lowest_price", "highest_price"),
}  # fmt: skip
HIT = Object(
    {
        "kind": TEXT, "title": TEXT, "url": MAYBE_TEXT, "domain": TEXT, "id": TEXT, "sites": TEXTS, "cities": TEXTS,
        "snippet": TEXT, "highlights": _RANGES, "title_highlights": _RANGES, **_OF_SOME_HITS,
    },
    "Hit",
    optional=_OF_SOME_HITS,
)  # fmt: skip
MENTION = Object({"day": Nullable(DAY), "site": TEXT, "articles": INTEGER}, "Mention")

TABLE = Object({"table": TEXT, "description": TEXT, "columns": ANY_OBJECT | {"additionalProperties": TEXT}}, "Table")
SOURCE = Object(
    {"attribute": TEXT, "value": ANY, "is_overruled": BOOLEAN, "site": TEXT}
    | texts_or_null("url", "snapshot", "label", "text", "place", "place_id"),
    "Source",
)

PRICE = Object(name="Price", table="products.lowest_price", without=("product_id", "product_title"))
PRODUCT = Object(
    {"shops": INTEGER, "prices": ListOf(PRICE), "images": TEXTS},
    "Product",
    "products.product",
    without=("description", "specifications"),
)
OFFER = Object({"products": ListOf(Object({"id": TEXT, "title": MAYBE_TEXT}))}, "Offer", "products.offer")
_ACCESSORY = Object(
    {"offer_id": TEXT, "price": Nullable(NUMBER), **texts_or_null("city", "site", "name", "currency", "url", "reason")}
)
COMPARISON = Object(
    {
        "product": Object(table="products.product", without=("specifications",)),
        "images": TEXTS,
        "prices": ListOf(PRICE),
        "offers": ListOf(Object(table="products.product_offer", without=("product_id", "product_title"))),
        "history": ListOf(Object(table="products.price_history", without=("product_id",))),
        "specifications": ANY_OBJECT,
        "daily_lowest": ListOf(Object(table="products.daily_lowest_price", without=("product_id",))),
        "accessories": ListOf(_ACCESSORY),
    },
    "Comparison",
)

STORY = Object(name="Story", table="news.story")
LISTED_STORY = Object({"latest_at": MAYBE_TIME, **texts_or_null("site", "lead")}, "ListedStory", "news.story")
_LINK: dict[str, Shape] = {
    **texts_or_null("title", "site", "url"),
    "id": TEXT,
    "published_at": MAYBE_TIME,
    "first_seen_at": TIME,
}
ARTICLE_LINK = Object(_LINK, "ArticleLink")
_REPORT = Object({**_LINK, "copies": INTEGER, "lead": MAYBE_TEXT}, "Report")
NEWS_EVENT = Object({"reports": ListOf(_REPORT)}, "NewsEvent", "news.event")
ARTICLE = Object(
    {
        "story": Nullable(STORY),
        "original_id": TEXT,
        "topics": TEXTS,
        "related": ListOf(ARTICLE_LINK),
        "copies": ListOf(ARTICLE_LINK),
        "versions": ListOf(Object({**texts_or_null("title", "text"), "valid_to": TIME})),
    },
    "Article",
    "news.article",
)

EVENT = Object(
    dict.fromkeys(("id", "domain", "event", "entity", "record_id"), TEXT)
    | texts_or_null("parent_id", "city", "site", "attribute", "previous_value", "value", "currency", "url")
    | {"happened_at": TIME},
    "Event",
)
CHANGE = Object({"id": TEXT, "changed_at": TIME, "is_removed": BOOLEAN, "row": Nullable(ANY_OBJECT)}, "Change")
ALERT = Object(
    {
        "key": TEXT, "kind": TEXT, "subject": TEXT, "title": TEXT, "raised_at": TIME, "left_out": INTEGER,
        "items": ListOf(Object({"text": TEXT, "url": MAYBE_TEXT, "data": ANY_OBJECT})),
        "deliveries": ListOf(Object({"channel": TEXT, "status": TEXT, "attempts": INTEGER, "error": TEXT})),
    },
    "Alert",
)  # fmt: skip
