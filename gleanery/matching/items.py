"""The matcher's inputs and results."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import lru_cache

from gleanery.messages import Message


@dataclass(frozen=True, slots=True)
class MatchItem:
    """A product of the catalogue, or an offer. Whatever is unknown is empty."""

    id: str
    title: str
    brand: str = ""
    model: str = ""
    category: str = ""
    price: float | None = None
    currency: str = ""
    description: str = ""
    specifications: Mapping[str, str] = field(default_factory=dict)
    condition: str = ""
    """As an offer's page declares it."""


@dataclass(frozen=True, slots=True)
class ShopOffer:
    item: MatchItem
    site: str
    sku: str
    url: str
    is_gone: bool = False

    def identifiers(self) -> dict[str, str]:
        return {"offer_id": self.item.id, "sku": self.sku, "url": self.url, "name": self.item.title}


@dataclass(frozen=True, slots=True)
class MatchLabel:
    """A person's label for one offer: which products it is, or is not."""

    products: frozenset[str] | None = None
    """All of its products, which may be none; None when only `rejected` is known."""
    rejected: frozenset[str] = frozenset()
    condition: str = ""
    kind: str = ""
    """These two overrule what the offer's own words say."""
    replaced: frozenset[str] = frozenset()
    """The proposed products in whose place others were chosen. Of a bundle, only these parts are dropped."""


@dataclass(frozen=True, slots=True)
class ProductLink:
    product_id: str
    confidence: float
    signs: tuple[str, ...]
    """Keys of `messages/signs.toml`, each perhaps with `:value`. They are far cheaper to store than messages."""
    is_decided: bool = False

    @property
    def evidence(self) -> tuple[str, ...]:
        return tuple(map(told, self.signs))


@lru_cache(maxsize=4096)
def told(sign: str) -> Message:
    name, _, value = sign.partition(":")
    return Message(f"signs.{name}", value=value)


@dataclass(frozen=True, slots=True)
class OfferKind:
    condition: str = "new"
    kind: str = "product"
    reason: str = ""
    """Why it is not the new product."""

    @property
    def is_new_product(self) -> bool:
        return (self.condition, self.kind) == ("new", "product")


@dataclass(frozen=True, slots=True)
class Match:
    offer_id: str
    links: tuple[ProductLink, ...] = ()
    nearest: ProductLink | None = None
    """For an offer without links, the product that came closest."""
    is_bundle: bool = False
    sold: OfferKind = OfferKind()
    leaves_out_size: bool = False
    """The catalogue gives the product a capacity, weight or pack count, and the offer does not."""
    added_words: tuple[str, ...] = ()
    """What the title adds to its product's name."""
