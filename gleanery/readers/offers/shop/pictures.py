"""Reading again the price images that were unclear, in the typeface of the shop's clear ones."""

from dataclasses import replace
from functools import partial

from gleanery.crawl.reading import NeededFiles
from gleanery.crawl.store import SnapshotStore
from gleanery.images.shown_page import shown_page
from gleanery.page.parse import Page, parse_page
from gleanery.readers.offers.image_prices import ReadImage
from gleanery.readers.offers.model import Offer
from gleanery.readers.offers.read import read_shop_page
from gleanery.readers.offers.shop.seen_offer import SeenOffer
from gleanery.readers.offers.vocabulary import ShopVocabulary

MAX_TEACHERS = 30  # pages; their prices show every digit several times


def with_settled_pictures(pages: list[SeenOffer], store: SnapshotStore, vocabulary: ShopVocabulary) -> list[SeenOffer]:
    pictured = sorted((page for page in pages if page.offer.is_pictured), key=lambda page: page.snapshot)
    teachers = [page for page in pictured if page.offer.price][:MAX_TEACHERS]
    unread = [page for page in pictured if not page.offer.price]
    if not teachers or not unread:
        return pages
    from gleanery.images.read import learn_price_image, read_price_image
    from gleanery.images.typeface import Typeface

    def read(seen: SeenOffer, read_image: ReadImage) -> Offer | None:
        snapshot, fetch = store.snapshot(seen.snapshot), NeededFiles(store.saved_file).fetch
        page = snapshot and parse_page(snapshot.body, snapshot.url, snapshot.content_type)
        if not isinstance(page, Page):
            return None
        return read_shop_page(shown_page(page, fetch), vocabulary, fetch, True, read_image).offer

    typeface = Typeface()
    for teacher in teachers:
        read(teacher, partial(learn_price_image, typeface=typeface))
    again = {page.snapshot: read(page, partial(read_price_image, typeface=typeface)) for page in unread}
    return [
        replace(page, offer=page.offer.with_price_of(offer))
        if (offer := again.get(page.snapshot)) and offer.price
        else page
        for page in pages
    ]
