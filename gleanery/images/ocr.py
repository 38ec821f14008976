"""Words in images, such as a table's name. This needs the `ocr` extra, whose models come inside its package."""

from functools import cache
from importlib.util import find_spec
from itertools import groupby
from operator import itemgetter
from typing import TYPE_CHECKING, Any

from gleanery.messages import Message
from gleanery.text.normal import Unreadable, collapse

if TYPE_CHECKING:
    from gleanery.images.tables.scan import Gray

NEEDS_OCR = Message("images.needs_ocr")
LINE_HEIGHT = 48  # of the recognizer's input, in pixels
MIN_CONFIDENCE = 0.8  # clean Chinese titles score above 0.95, and ornaments under 0.7
MAX_ASPECT = 100  # a longer image is a rule, and would be slow to read


@cache
def has_ocr() -> bool:
    return all(find_spec(package) for package in ("rapidocr", "onnxruntime"))


def read_image_text(data: bytes) -> str | Unreadable:
    """The words of an image that shows one line of them."""
    if not has_ocr():
        return Unreadable("", Message("images.words_need", need=NEEDS_OCR))
    from gleanery.images.ink import ink_of, open_image
    from gleanery.images.line import INKED

    image = open_image(data)
    if isinstance(image, Unreadable):
        return image
    ink = ink_of(image)
    if ink is None or image.width > MAX_ASPECT * image.height:
        return Unreadable("", Message("images.no_line"))
    rows, columns = (ink > INKED).nonzero()
    margin = 4
    words = ink[
        max(rows.min() - margin, 0) : rows.max() + margin, max(columns.min() - margin, 0) : columns.max() + margin
    ]
    pixels = (255 * (1 - words)).astype("uint8")[..., None].repeat(3, axis=2)
    result = _engine()(pixels, use_det=False, use_cls=False)
    text = collapse("".join(result.txts or ()))
    return text if text and min(result.scores) >= MIN_CONFIDENCE else Unreadable(text, Message("images.unclear_words"))


def recognize_line(line: "Gray") -> tuple[str, float]:
    """The text of a black-on-white line that is `LINE_HEIGHT` high, and the probability of its least certain character.

    The model is called directly. RapidOCR's own call pads each line to 320 pixels, which triples the cost of a table's
    cell, and gives only the mean probability, which hides one bad digit among six good ones.
    """
    if line.shape[1] > 2 * MAX_ASPECT * LINE_HEIGHT:
        return "", 0
    recognizer = _recognizer()
    frames = recognizer.session((line.astype("float32") / 127.5 - 1)[None, None].repeat(3, axis=1))[0]
    alphabet = recognizer.postprocess_op.character  # the first is the blank between characters
    guesses = zip(frames.argmax(axis=1).tolist(), frames.max(axis=1).tolist(), strict=True)
    marks = [(alphabet[code], max(p for _, p in run)) for code, run in groupby(guesses, itemgetter(0)) if code]
    confidence = min((probability for mark, probability in marks if mark.strip()), default=0)
    return collapse("".join(mark for mark, _ in marks)), confidence


@cache
def _recognizer() -> Any:
    import numpy as np

    _engine()(np.zeros((LINE_HEIGHT, LINE_HEIGHT, 3), "uint8"), use_det=False, use_cls=False)  # loads the model
    return _engine().text_rec


@cache
def _engine() -> Any:
    from rapidocr import RapidOCR

    return RapidOCR(params={"Global.log_level": "error", "EngineConfig.onnxruntime.intra_op_num_threads": 1})
