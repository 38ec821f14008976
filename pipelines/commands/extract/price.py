"""`gleanery extract price`: read prices that are shown as images."""

import click

from gleanery.readers.sources import Source
from pipelines.inputs import for_each_input
from pipelines.terminal import json_option, print_json, print_text


@click.command()
@json_option
@click.argument("sources", metavar="IMAGE...", nargs=-1, required=True)
def command(as_json: bool, sources: tuple[str, ...]) -> None:
    """Read the price in each image, or say why it is not certain."""
    from gleanery.errors import InputError
    from gleanery.images.ink import open_image
    from gleanery.images.read import read_price
    from gleanery.text.normal import Unreadable

    def show(given: Source) -> None:
        image = open_image(given.body)
        if isinstance(image, Unreadable):
            raise InputError(given.name, image.reason)
        price = read_price(image)
        if isinstance(price, Unreadable):
            line, words = {"text": None, "reason": price.reason}, f"no price: {price.reason}"
        else:
            line, words = vars(price), f"{price.sign}{price.text} (confidence {price.confidence:.2f})"
        if as_json:
            print_json({"id": given.id, **line})
        else:
            print_text(f"{given.name}: {words}")

    for_each_input(sources, show)
