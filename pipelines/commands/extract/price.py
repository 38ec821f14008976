"""`gleanery extract price`: read prices that are shown as images."""

import click

from gleanery.readers.sources import Source
from pipelines.inputs import for_each_input
from pipelines.terminal import json_option, print_json, print_text


@click.command()
@json_option
@click.argument("sources", metavar="IMAGE...", nargs=-1, required=True)
def command(as_json: bool, sources: tuple[str, ...]) -> None:
    """Read the price in each image, or say why it is not certain.

    Give one shop's images together: the clear ones settle the doubtful digits of others in the same typeface.
    """
    from gleanery.errors import InputError
    from gleanery.images.ink import open_image
    from gleanery.images.read import ImagePrice, learn_price_image, read_price_image
    from gleanery.images.typeface import Typeface
    from gleanery.text.normal import Unreadable

    typeface = Typeface()
    read: list[tuple[Source, ImagePrice | Unreadable]] = []

    def learn(given: Source) -> None:
        if isinstance(image := open_image(given.body), Unreadable):
            raise InputError(given.name, image.reason)
        read.append((given, learn_price_image(given.body, typeface)))

    try:
        for_each_input(sources, learn)
    finally:  # a file that is no image ends the command with 1, after the others are shown
        for given, first in read:
            price = read_price_image(given.body, typeface) if isinstance(first, Unreadable) else first
            if isinstance(price, Unreadable):
                line, words = {"text": None, "reason": price.reason}, f"no price: {price.reason}"
            else:
                line, words = vars(price), f"{price.sign}{price.text} (confidence {price.confidence:.2f})"
            if as_json:
                print_json({"id": given.id, **line})
            else:
                print_text(f"{given.name}: {words}")
