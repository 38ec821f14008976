"""Words in images, such as a table's name. This needs the `ocr` extra, whose models come inside its package."""

from functools import cache
from importlib.util import find_spec
from typing import Any

from gleanery.text.normal import Unreadable, collapse

MIN_CONFIDENCE = 0.8  # clean Chinese titles score above 0.95, and ornaments under 0.7
MAX_ASPECT = 100  # a longer image is a rule, and would be slow to read


@cache
def has_ocr() -> bool:
    return all(find_spec(package) for package in ("rapidocr", "onnxruntime"))


def read_image_text(data: bytes) -> str | Unreadable:
    """The words of an image that shows one line of them."""
    if not has_ocr():
        return Unreadable(
            "", "reading words in images needs the `ocr` extra. In Gleanery's source folder, run: pip install '.[ocr]'"
        )
    from gleanery.images.ink import ink_of, open_image
    from gleanery.images.line import INKED

    image = open_image(data)
    if isinstance(image, Unreadable):
        return image
    ink = ink_of(image)
    if ink is None or image.width > MAX_ASPECT * image.height:
        return Unreadable("", "the image does not show a line of text")
    rows, columns = (ink > INKED).nonzero()
    margin = 4
    words = ink[
        max(rows.min() - margin, 0) : rows.max() + margin, max(columns.min() - margin, 0) : columns.max() + margin
    ]
    pixels = (255 * (1 - words)).astype("uint8")[..., None].repeat(3, axis=2)
    result = _engine()(pixels, use_det=False, use_cls=False)
    text = collapse("".join(result.txts or ()))
    return text if text and min(result.scores) >= MIN_CONFIDENCE else Unreadable(text, "the words are not clear enough")


@cache
def _engine() -> Any:
    from rapidocr import RapidOCR

    return RapidOCR(params={"Global.log_level": "error", "EngineConfig.onnxruntime.intra_op_num_threads": 1})
