"""A saved picture or scanned PDF page, shown with one cell marked."""

import base64
import io

from PIL import Image, ImageDraw

from gleanery.documents.grid import Place
from gleanery.images.tables.read import open_picture
from gleanery.tables.pictures import picture_extension, rendered_page
from gleanery.text.normal import Unreadable

MAX_SHOWN_HEIGHT = 4000  # pixels; of a longer list, the part around the cell is shown
MAX_SHOWN_WIDTH = 2000
_MARK = (230, 90, 0)


def picture_markup(body: bytes, place: Place) -> str:
    """Markup for an iframe. Empty if the file is no picture, and `place` is on no scanned page of it."""
    image = open_picture(body) if picture_extension(body) else _scanned_page(body, place) if place.box else None
    if image is None or isinstance(image, Unreadable):
        return ""
    left, top, right, bottom = place.box or (0, 0, 0, 0)
    start = max(min(top - MAX_SHOWN_HEIGHT // 2, image.height - MAX_SHOWN_HEIGHT), 0)
    shown = image.crop((0, start, image.width, min(start + MAX_SHOWN_HEIGHT, image.height))).convert("RGB")
    anchor = ""
    if place.box:
        box = (left, top - start, right, bottom - start)
        ImageDraw.Draw(shown, "RGBA").rectangle(box, (255, 220, 0, 70), _MARK, max(shown.width // 350, 2))
        anchor = f'<span id="marked" style="position:absolute;top:{(top - start) / shown.height:.2%}"></span>'
    shown.thumbnail((MAX_SHOWN_WIDTH, MAX_SHOWN_HEIGHT))
    shown.save(packed := io.BytesIO(), "JPEG", quality=88)
    source = f"data:image/jpeg;base64,{base64.b64encode(packed.getvalue()).decode()}"
    return f'<div style="position:relative">{anchor}<img src="{source}" alt="" style="max-width:100%"></div>'


def _scanned_page(body: bytes, place: Place) -> Image.Image | Unreadable:
    import pdfplumber

    with pdfplumber.open(io.BytesIO(body), pages=[place.page]) as pdf:
        return rendered_page(pdf.pages[0])
