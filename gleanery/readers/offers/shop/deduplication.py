"""Counting each offer once: one product under several addresses is one, and variants with their own price are not."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import replace

from gleanery.readers.offers.model import Offer
from gleanery.readers.offers.shop.seen_offer import SeenOffer
from gleanery.text.normal import fold_key

MAX_COMPARED = 50  # more pages than this under one code: the code is not the product's, and names alone decide

Key = tuple[str, ...]


def keyed_offers(pages: Iterable[SeenOffer]) -> Iterator[tuple[Key, list[SeenOffer]]]:
    """Each offer's natural key with the pages that show it, the freshest priced one first."""
    groups: dict[Key, list[SeenOffer]] = defaultdict(list)
    for page in pages:
        for key, offer in _variants(page.offer):
            groups[key].append(replace(page, offer=offer))
    for key, group in groups.items():
        kinds = _kinds(sorted(group, key=lambda seen: (len(seen.url), seen.url)))
        labels = Counter(_label(kind[0].offer) for kind in kinds)
        for kind in kinds:
            label = _label(kind[0].offer)
            own = key if len(kinds) == 1 else (*key, label) if labels[label] == 1 else (*key, label, kind[0].url)
            named = kind if len(kinds) == 1 else [replace(seen, offer=_with_option(seen.offer)) for seen in kind]
            yield own, sorted(named, key=lambda seen: (seen.offer.price is None, -seen.fetched_at.timestamp()))


def _variants(offer: Offer) -> Iterator[tuple[Key, Offer]]:
    name = offer.name or ""
    key = ("sku", fold_key(offer.sku)) if offer.sku and not offer.is_sku_guessed else ("name", fold_key(name))
    if not offer.variants:
        yield key, offer
    codes = Counter(variant.sku for variant in offer.variants)
    for variant in offer.variants:
        is_shown = variant.price == offer.price
        yield (
            ("sku", fold_key(variant.sku))
            if variant.sku and codes[variant.sku] == 1
            else (*key, fold_key(variant.name)),
            replace(
                offer,
                name=variant.name if fold_key(name) in fold_key(variant.name) else f"{name} {variant.name}",
                price=variant.price,
                price_text=offer.price_text if is_shown else "",
                list_price=offer.list_price if is_shown else None,
                listed_price=offer.listed_price if is_shown else None,
                sku=variant.sku or offer.sku,
                availability=variant.availability or offer.availability,
                option="",
            ),
        )


def _kinds(group: list[SeenOffer]) -> list[list[SeenOffer]]:
    """The pages under one key, sorted into those that show the same offer."""
    kinds: dict[str, list[list[SeenOffer]]] = defaultdict(list)
    for seen in group:
        rivals = kinds[_label(seen.offer) if len(group) > MAX_COMPARED else ""]
        if kind := next((kind for kind in rivals[:MAX_COMPARED] if _is_same(kind[0].offer, seen.offer)), None):
            kind.append(seen)
        else:
            rivals.append([seen])
    return [kind for rivals in kinds.values() for kind in rivals]


def _is_same(first: Offer, second: Offer) -> bool:
    has_code = bool(first.sku) and not first.is_sku_guessed
    if first.price and second.price and first.price != second.price:  # a variant, or a change between two fetches
        is_alike = _label(first) == _label(second) and first.specifications == second.specifications
        return is_alike and (has_code or first.url == second.url)
    if first.url == second.url:
        return True
    shorter, longer = sorted((fold_key(first.name or ""), fold_key(second.name or "")), key=len)
    return shorter in longer if has_code else (first.model, first.image) == (second.model, second.image)


def _label(offer: Offer) -> str:
    return fold_key(_with_option(offer).name or "")


def _with_option(offer: Offer) -> Offer:
    name = offer.name or ""
    return offer if fold_key(offer.option) in fold_key(name) else replace(offer, name=f"{name} {offer.option}")
