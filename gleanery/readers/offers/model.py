"""An offer, and what each kind of metadata declares about it."""

from dataclasses import asdict, dataclass, field, replace
from decimal import Decimal
from typing import Any, NamedTuple, Self

from gleanery.messages import Message, from_column, to_column

NO_PLACE_FOR_PRICE = Message("reading.no_price")

_WORKINGS = (
    "option",
    "price_text",
    "is_doubtful",
    "amounts",
    "is_sku_guessed",
    "is_pictured",
    "stock_text",
    "is_stock_assumed",
    "listed_price",
)
_AMOUNTS = ("price", "list_price", "shipping_cost", "listed_price")


class Variant(NamedTuple):
    """One choice of size, colour or capacity."""

    name: str
    price: Decimal
    sku: str | None = None
    availability: str | None = None


@dataclass(frozen=True)
class DeclaredOffer:
    """The offer as one kind of metadata declares it for the page's own product."""

    witness: str
    name: str | None = None
    price: Decimal | None = None
    currency: str | None = None
    availability: str | None = None
    sku: str | None = None
    brand: str | None = None
    model: str | None = None
    image: str | None = None
    category: str | None = None
    condition: str | None = None
    seller: str | None = None
    shipping_cost: Decimal | None = None
    specifications: dict[str, str] = field(default_factory=dict)
    variants: tuple[Variant, ...] = ()


@dataclass(frozen=True)
class Offer:
    name: str | None = None
    price: Decimal | None = None
    list_price: Decimal | None = None
    currency: str | None = None
    availability: str | None = None
    url: str | None = None
    sku: str | None = None
    brand: str | None = None
    model: str | None = None
    image: str | None = None
    category: str | None = None
    condition: str | None = None
    seller: str | None = None
    shipping_cost: Decimal | None = None
    listed_price: Decimal | None = None
    """The price on its card in the shop's lists."""
    specifications: dict[str, str] = field(default_factory=dict)
    variants: tuple[Variant, ...] = ()
    """Empty unless their prices differ."""
    option_prices: dict[str, Decimal] = field(default_factory=dict)
    """The whole price with each option, where options add to `price`."""
    option: str = ""
    """The choices that the page shows as selected."""
    price_text: str = ""
    witnesses: tuple[str, ...] = ()
    """Who vouches for the price."""
    is_doubtful: bool = False
    """Only its position speaks for the price."""
    amounts: tuple[Decimal, ...] = ()
    """Where the price is doubtful or missing: the amounts on the page that could be it."""
    is_sku_guessed: bool = False
    """The code is too weak to name the offer: the number in its address, a word and a number, or an unlabelled one."""
    stock_text: str = ""
    """The words in which the page states its stock."""
    is_stock_assumed: bool = False
    """Neither the page nor its metadata states it."""
    is_pictured: bool = False
    """An image stands in the place of a price."""
    note: str = ""
    """Why there is no price."""

    def with_price_of(self, other: "Offer") -> Self:
        told = {name: getattr(other, name) for name in ("price", "list_price", "currency", "witnesses", "price_text")}
        return replace(self, **told, option_prices={}, is_doubtful=other.is_doubtful, note="")

    def to_row(self) -> dict[str, Any]:
        """What a person wants to know of it."""
        row = {name: value for name, value in asdict(self).items() if name not in _WORKINGS}
        return {**row, "variants": [variant._asdict() for variant in self.variants]}

    def to_stored(self) -> dict[str, Any]:
        stored = {name: str(value) if isinstance(value, Decimal) else value for name, value in vars(self).items()}
        stored["variants"] = [[name, str(price), *rest] for name, price, *rest in self.variants]
        stored["option_prices"] = {name: str(price) for name, price in self.option_prices.items()}
        stored["amounts"], stored["note"] = list(map(str, self.amounts)), to_column(self.note)
        return {name: value for name, value in stored.items() if value}

    @classmethod
    def from_stored(cls, stored: dict[str, Any]) -> Self:
        typed: dict[str, Any] = {name: Decimal(stored[name]) for name in _AMOUNTS if name in stored}
        typed["variants"] = tuple(Variant(each[0], Decimal(each[1]), *each[2:]) for each in stored.get("variants", ()))
        typed["option_prices"] = {name: Decimal(price) for name, price in stored.get("option_prices", {}).items()}
        typed["witnesses"] = tuple(stored.get("witnesses", ()))
        typed["amounts"] = tuple(map(Decimal, stored.get("amounts", ())))
        typed["note"] = from_column(stored.get("note", ""))
        return cls(**{**stored, **typed})
