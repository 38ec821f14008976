"""`gleanery extract offer`: the offer on single product pages."""

from collections.abc import Sequence
from dataclasses import replace

import click

from pipelines.inputs import Input, for_each_input, sources_argument
from pipelines.terminal import json_option, print_json, print_table, print_text


@click.command()
@sources_argument
@json_option
def command(sources: Sequence[str], as_json: bool) -> None:
    """Show the name, price, stock and specifications on each product page."""
    from gleanery.prices.offers.model import Offer
    from gleanery.prices.offers.read import read_shop_page
    from gleanery.prices.offers.vocabulary import compile_vocabulary
    from gleanery.prices.shops.fetching import fetch_beside
    from gleanery.project.domain_files import load_domain

    vocabulary = compile_vocabulary(load_domain("products"))

    def show(given: Input) -> None:
        page = given.page()
        shown = read_shop_page(page, vocabulary, fetch_beside(given.url))
        offer = shown.offer or (shown.candidate and replace(shown.candidate, note="this may not be a product's page"))
        if as_json:
            print_json({"id": given.id, **(offer or Offer(note="the page is not about one product")).to_row()})
        elif offer is None:
            print_text(f"{given.source}: the page is not about one product.")
        else:
            rows = {**offer.to_row(), "witnesses": ", ".join(offer.witnesses), "specifications": None, "variants": None}
            variants = [(f"variant {variant.name}", variant.price) for variant in offer.variants]
            fields = [(name, value) for name, value in rows.items() if value]
            print_table(None, [*fields, *variants, *offer.specifications.items()], title=given.source)

    for_each_input(sources, show)
