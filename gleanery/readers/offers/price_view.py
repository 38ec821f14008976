"""Seeing a page's price as a browser would show it, taking the costlier steps only where the cheaper ones fail."""

import re
from dataclasses import dataclass, replace

from gleanery.messages import Message
from gleanery.page.charset import decode
from gleanery.page.embedded import read_json
from gleanery.page.links import base_url, resolve
from gleanery.page.metadata import Metadata
from gleanery.page.parse import Element, Page
from gleanery.page.scripts import ScriptFiles, Scripts
from gleanery.page.stylesheets import Fetch
from gleanery.readers.offers.attributes import read_attributes
from gleanery.readers.offers.image_prices import ReadImage, read_pictures
from gleanery.readers.offers.layout import ProductLayout, lay_out
from gleanery.readers.offers.markup import read_markup
from gleanery.readers.offers.model import DeclaredOffer
from gleanery.readers.offers.script_data import read_script_data, read_service_answer
from gleanery.readers.offers.styles import generated_digits, reordered_digits
from gleanery.readers.offers.text_flow import read_flow
from gleanery.readers.offers.vocabulary import ShopVocabulary
from gleanery.readers.offers.vote import PriceChoice, choose_price
from gleanery.text.currencies import Locale
from gleanery.text.normal import Unreadable, label_key

MAX_SERVICE_CALLS = 3
MAX_SCRIPT_FILES = 6
MAX_WRITING_SCRIPT = 3_000  # characters; a script that overwrites a decoy is short

_VARIANT_WORDS = ("variants", "variations", "skus", "skuList", "sku_list")
_WRITES = re.compile(r"document\.write|innerHTML|innerText|textContent|\.(?:html|text)\(")
_ACTS = re.compile(r"cart|add|buy|order|click|visit|log\b|track|recommend|related", re.IGNORECASE)
_LIBRARY = re.compile(r"jquery|bootstrap|swiper|polyfill|vendor|analytics|chunk|react|vue|layui", re.IGNORECASE)
_ABOUT_PRICES = re.compile(r"price|sku|stock|goods|product|item", re.IGNORECASE)


@dataclass(frozen=True)
class PriceView:
    page: Page
    metadata: Metadata
    layout: ProductLayout
    declared_offers: list[DeclaredOffer]
    verdict: PriceChoice | None
    note: str = ""
    is_pictured: bool = False

    @property
    def is_settled(self) -> bool:
        return self.verdict is not None and self.verdict.shown is not None and self.verdict.is_sure


def view_page(page: Page, vocabulary: ShopVocabulary, fetch: Fetch, read_image: ReadImage | None = None) -> PriceView:
    metadata = Metadata(page)
    title = metadata.title
    declared = read_markup(metadata)
    currency = next((each.currency.upper() for each in declared if each.currency), None)
    locale = Locale(page.url, page.root.get("lang", ""), currency)

    def look(page: Page, declared_offers: list[DeclaredOffer], pictured: dict[Element, str]) -> PriceView:
        flow = read_flow(page, generated_digits(page) | reordered_digits(page) | pictured)
        flow.pictured = frozenset(pictured)
        layout = lay_out(page, flow, [title, *(each.name for each in declared_offers if each.name)], locale, vocabulary)
        own = [each for each in declared_offers if not _is_about_a_card(each, title, layout)]
        return PriceView(page, metadata, layout, own, choose_price(layout, own, vocabulary))

    view = look(page, declared, {})
    if _may_be_scripted(view):
        scripts = Scripts(page, _script_files(page, fetch) if view.layout.own_blanks and not view.verdict else None)
        if (written := scripts.written_page()) is not page:
            view = look(written, declared, {})
        if not view.verdict and view.layout.own_blanks and (answer := _ask_services(page, scripts, fetch)):
            view = _with(view, answer, vocabulary)
    if read := read_pictures(view.page, view.layout.flow, _open_blanks(view, vocabulary), fetch, read_image):
        if texts := {element: text for element, text in read.items() if isinstance(text, str)}:
            view = look(view.page, view.declared_offers, texts)
        refused = next((each for each in read.values() if isinstance(each, Unreadable)), None)
        view = replace(
            view, is_pictured=True, note=Message("reading.pictured_price", cause=refused.reason) if refused else ""
        )
    if not view.is_settled or any(word in page.source for word in _VARIANT_WORDS):
        name = view.layout.heading.text if view.layout.heading else title
        if data := read_script_data(page, name):
            view = _with(view, data, vocabulary)
    if not view.verdict and (kept := read_attributes(view.layout, vocabulary)):
        view = replace(view, note=kept.reason) if isinstance(kept, Unreadable) else _with(view, kept, vocabulary)
    return view


def _with(view: PriceView, declared_offer: DeclaredOffer, vocabulary: ShopVocabulary) -> PriceView:
    declared_offers = [*view.declared_offers, declared_offer]
    return replace(
        view, declared_offers=declared_offers, verdict=choose_price(view.layout, declared_offers, vocabulary)
    )


def _open_blanks(view: PriceView, vocabulary: ShopVocabulary) -> list[int]:
    """Beside a price in plain text, only a picture that is announced as a price is worth a request."""
    return view.layout.announced_blanks(vocabulary) if view.is_settled else view.layout.own_blanks


def _is_about_a_card(declared_offer: DeclaredOffer, title: str, layout: ProductLayout) -> bool:
    """A list or a home page may mark up just one of the products that it shows."""
    name = label_key(declared_offer.name or "")
    own = label_key(title + (layout.heading.text if layout.heading else ""))
    return name not in own and any(name in label_key(layout.flow.text[card.start : card.end]) for card in layout.cards)


def _may_be_scripted(view: PriceView) -> bool:
    codes = [script.text or "" for script in view.page.root.iter("script")]
    writers = (code for code in codes if len(code) < MAX_WRITING_SCRIPT and _WRITES.search(code))
    if not (view.verdict and view.verdict.shown and view.verdict.is_sure):
        return bool(codes and view.layout.own_blanks) or any(writers)
    holders = view.layout.flow.around(view.verdict.shown.end - 1, view.layout.anchor)
    name = next((name for element in holders if (name := element.get("id"))), None)
    return view.verdict.witnesses == ("page",) and name is not None and any(name in code for code in writers)


def _script_files(page: Page, fetch: Fetch) -> ScriptFiles:
    sources = [
        source for script in page.root.iter("script") if (source := script.get("src")) and not _LIBRARY.search(source)
    ]
    wanted = sorted(sources, key=lambda source: not _ABOUT_PRICES.search(source))[:MAX_SCRIPT_FILES]

    def code_at(source: str) -> str | None:
        content = fetch(url) if source in wanted and (url := resolve(base_url(page), source, page.charset)) else None
        return decode(content, "text/javascript")[0] if content else None

    return code_at


def _ask_services(page: Page, scripts: Scripts, fetch: Fetch) -> DeclaredOffer | None:
    calls = [each for each in scripts.effects if each.kind == "call" and each.method.lower() == "get"]
    for call in [each for each in calls if _ABOUT_PRICES.search(each.url) and not _ACTS.search(each.url)][
        :MAX_SERVICE_CALLS
    ]:
        address = call.url + ("&" if "?" in call.url else "?") * bool(call.data) + call.data
        content = fetch(url) if (url := resolve(base_url(page), address, page.charset)) else None
        if content and (answer := read_service_answer(read_json(decode(content, "application/json")[0]))):
            return answer
    return None
