"""Invented product pages in the styles of common platforms, each among a header's cart and recommendations."""

import json

from gleanery.images.shown_page import shown_page
from gleanery.page.parse import parse_page
from gleanery.project.domain_files import load_domain
from gleanery.readers.offers.read import read_shop_page
from gleanery.readers.offers.vocabulary import compile_vocabulary

VOCABULARY = compile_vocabulary(load_domain("products"))
NAME = "Heron Kettle K20"
BUY = "<button>Add to cart</button>"


def cards(count=6, sign="$"):
    return "".join(
        f'<div class="tile"><a href="/p/{n}"><img src="/t/{n}.jpg"></a><h3><a href="/p/{n}">Wren Toaster T{n}</a></h3>'
        f'<span class="price">{sign}{n + 1}9.00</span></div>'
        for n in range(count)
    )


def read_html(html, url="http://shop.example/p/k20"):
    return read_shop_page(shown_page(parse_page(html.encode(), url), {}.get), VOCABULARY).offer


def read(body, head="", lang="en", above="", button=BUY):
    return read_html(
        f'<html lang="{lang}"><head><title>{NAME} | Reed</title>{head}</head><body>'
        '<header><a href="/cart">Cart <span class="price">$12.00</span></a><p>Free shipping over $50</p></header>'
        f"{above}<main><h1>{NAME}</h1>{body}{button}</main><h2>You may also like</h2><div>{cards()}</div></body></html>"
    )


def json_ld(**offer):
    product = {"@type": "Product", "name": NAME, "offers": offer.pop("offers", {"@type": "Offer", **offer})}
    return f'<script type="application/ld+json">{json.dumps(product)}</script>'
