"""`gleanery extract offer`: the offer on single product pages."""

from collections.abc import Sequence
from dataclasses import replace

import click

from gleanery.readers.sources import Source
from pipelines.inputs import for_each_input, sources_argument
from pipelines.terminal import (
    explain_option,
    findings_as_json,
    json_option,
    print_findings,
    print_json,
    print_table,
    print_text,
)


@click.command()
@sources_argument
@explain_option
@json_option
def command(sources: Sequence[str], explain: bool, as_json: bool) -> None:
    """Show the name, price, stock and specifications on each product page."""
    from gleanery.project.domain_files import load_domain
    from gleanery.readers.offers.explanation import explain_offer
    from gleanery.readers.offers.model import Offer
    from gleanery.readers.offers.read import read_shop_page
    from gleanery.readers.offers.vocabulary import compile_vocabulary

    vocabulary = compile_vocabulary(load_domain("products"))

    def show(given: Source) -> None:
        page = given.page()
        shown = read_shop_page(page, vocabulary, given.fetch)
        offer = shown.offer or (shown.candidate and replace(shown.candidate, note="this may not be a product's page"))
        findings = explain_offer(shown.view, vocabulary) if explain else []
        if as_json:
            line = {"id": given.id, **(offer or Offer(note="the page is not about one product")).to_row()}
            print_json({**line, "explanation": findings_as_json(findings)} if explain else line)
        elif offer is None:
            print_text(f"{given.name}: the page is not about one product.")
        else:
            rows = {**offer.to_row(), "witnesses": ", ".join(offer.witnesses)}
            rows |= dict.fromkeys(("specifications", "variants", "option_prices"))
            variants = [(f"variant {variant.name}", variant.price) for variant in offer.variants]
            variants += [(f"option {name}", price) for name, price in offer.option_prices.items()]
            fields = [(name, value) for name, value in rows.items() if value or value == 0]
            print_table(None, [*fields, *variants, *offer.specifications.items()], title=given.name)
        if findings and not as_json:
            print_findings(findings)

    for_each_input(sources, show)
