"""What tells a page's product from the shop's others: its own address, and a code that no label announces."""

import re
from urllib.parse import urlsplit

from gleanery.page.metadata import ADDRESS_TAGS, Metadata
from gleanery.readers.offers.layout import ProductLayout

_SKU_ATTRIBUTES = ("data-sku", "data-product-sku", "data-product-code")
# Shorter numbers are row ids, which shops do not show as a product's code.
_NUMBER_IN_ADDRESS = re.compile(
    r"(?:[/_-]p?(\d{5,})(?:\.\w{3,5})?/?(?:\?|$)|[?&](?:\w*_)?(?:id|pid|sku\w*)=(\d{5,}))", re.I
)


def canonical_address(metadata: Metadata) -> str | None:
    """The address that the page gives as its own. Some themes give the home page's on every page."""
    own = metadata.page.url
    for url in (content for name, content in metadata.tags.items() if name in ADDRESS_TAGS):
        parts = urlsplit(url)
        if (not own or parts.netloc == urlsplit(own).netloc) and (parts.path.strip("/") or parts.query):
            return url
    return own or None


def unlabelled_sku(layout: ProductLayout) -> str | None:
    """An element or an attribute in the buying area that is called the SKU."""
    flow, end = layout.flow, layout.buying_area[1]
    for element, (start, _) in flow.spans.items():
        if layout.anchor <= start <= end:
            code = next(filter(None, map(element.get, _SKU_ATTRIBUTES)), None)
            if not code and re.search(r"(?:^|[\s_-])sku(?:$|\s)", element.get("class", "")):
                code = flow.text_of(element)
            if code and re.fullmatch(r"(?=.*\d)[\w./-]{3,40}", code, re.ASCII) and layout.is_own(start):
                return code
    return None


def worded_code(text: str | None) -> str | None:
    """A labelled code such as "Mug 12". Shops reuse these, so it names no offer."""
    return text if text and re.fullmatch(r"[A-Za-z]{1,12} \d{1,9}", text) else None


def number_in_address(url: str) -> str | None:
    number = _NUMBER_IN_ADDRESS.search(url)
    return number[1] or number[2] if number else None
