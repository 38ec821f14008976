"""Numbers that a page puts together from one image for each digit."""

from collections.abc import Sequence

from PIL import Image

from gleanery.images.ink import open_image
from gleanery.images.read import MAX_HEIGHT_PX, ImagePrice, read_price
from gleanery.messages import Message
from gleanery.text.normal import Unreadable

MAX_DIGIT_WIDTH = 1.5  # in heights of the line; a wider image is a word or a badge


def read_digit_images(contents: Sequence[bytes]) -> ImagePrice | Unreadable:
    """Set the images side by side on one baseline, as a browser does. Each must turn out to be one glyph."""
    images = []
    for content in contents:
        if isinstance(image := open_image(content), Unreadable):
            return image
        images.append(image)
    height = max(image.height for image in images)
    if height > MAX_HEIGHT_PX or any(image.width > MAX_DIGIT_WIDTH * height for image in images):
        return Unreadable("", Message("images.not_digits"))
    size = (sum(image.width + 1 for image in images) + 1, height + 2)
    line, left = Image.new("RGBA", size, _background(images)), 1
    for image in images:
        line.paste(image, (left, height + 1 - image.height))
        left += image.width + 1
    price = read_price(line)
    if isinstance(price, ImagePrice) and len(price.sign + price.text) != len(images):
        return Unreadable(price.text, Message("images.not_digits"))
    return price


def _background(images: Sequence[Image.Image]) -> tuple[int, ...]:
    """The commonest colour of the images' corners."""
    corners = [tuple(image.crop((0, 0, 1, 1)).tobytes()) for image in images]
    return max(corners, key=corners.count)
