"""An image's bytes to a matrix of ink: 0 for the background and 1 for the text, whatever their colours."""

import io
import warnings

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from gleanery.messages import Message
from gleanery.text.normal import Unreadable

MAX_IMAGE_BYTES = 2_000_000
MAX_PIXELS = 2_000_000  # a price is a few thousand pixels, and a sheet of sprites some hundred thousand
FORMATS = ("PNG", "GIF", "JPEG", "WEBP", "BMP")
MIN_CONTRAST = 24  # of 255; JPEG noise on a plain background stays under it

Matrix = NDArray[np.float32]
Mask = NDArray[np.bool_]

_LUMA = np.array([0.299, 0.587, 0.114], np.float32)


def open_image(data: bytes) -> Image.Image | Unreadable:
    """Decode an image to RGBA. Its size is checked from its header, before any pixel is decoded."""
    if len(data) > MAX_IMAGE_BYTES:
        return Unreadable("", Message("images.bytes", limit=MAX_IMAGE_BYTES))
    too_large = Unreadable("", Message("images.pixels", limit=MAX_PIXELS))
    try:
        with warnings.catch_warnings(action="ignore"), Image.open(io.BytesIO(data), formats=FORMATS) as image:
            return too_large if image.width * image.height > MAX_PIXELS else image.convert("RGBA")
    except Image.DecompressionBombError:
        return too_large
    except (OSError, ValueError, SyntaxError, EOFError):
        return Unreadable("", Message("images.damaged", formats=FORMATS))


def flattened(image: Image.Image) -> Matrix:
    """An RGBA image's colours, over a background that contrasts with what is opaque in it."""
    pixels = np.asarray(image, np.float32)
    colours, alpha = pixels[..., :3], pixels[..., 3:] / 255
    if alpha.min() == 1 or not alpha.any():
        return np.asarray(colours * alpha, np.float32)
    typical = np.median(colours[alpha[..., 0] >= alpha.max() / 2], axis=0)
    # A badge with rounded corners is its own background.
    behind = typical if (alpha > 0.5).mean() > 0.7 else np.float32(0 if typical @ _LUMA > 127 else 255)
    return (colours * alpha + behind * (1 - alpha)).astype(np.float32)


def ink_of(image: Image.Image) -> Matrix | None:
    """An image's matrix of ink, or None if the image is blank."""
    colours = flattened(image)
    flat = colours.reshape(-1, 3)
    luma = flat @ _LUMA
    edge = np.concatenate([colours[0], colours[-1], colours[:, 0], colours[:, -1]])
    background = np.median(edge, axis=0)
    if (_strongest(flat - background) < MIN_CONTRAST).mean() < 0.3:  # the edge is a frame
        background = flat[np.argpartition(luma, len(luma) // 2)[len(luma) // 2]]
    difference = flat - background
    distance = _strongest(difference)
    if distance.max() < MIN_CONTRAST:
        return None
    text = difference[distance >= 0.6 * distance.max()].mean(axis=0)
    # JPEG keeps brightness at twice the resolution of colour, so brightness is used wherever it differs enough.
    direction = _LUMA * np.sign(text @ _LUMA) if abs(text @ _LUMA) > 0.2 * np.abs(text).max() else text
    ink = difference @ direction
    if ink.max() <= 0:
        return None
    full = np.quantile(ink[ink >= ink.max() / 3], 0.85)
    return np.asarray(np.clip(ink / full, 0, 1), np.float32).reshape(colours.shape[:2])


def _strongest(differences: Matrix) -> Matrix:
    red, green, blue = np.abs(differences).T
    strongest: Matrix = np.maximum(np.maximum(red, green), blue)  # many times faster than a maximum along rows
    return strongest


def resized(ink: Matrix, width: int, height: int, box: tuple[float, float, float, float] | None = None) -> Matrix:
    image = Image.fromarray(np.ascontiguousarray(ink, np.float32))
    return np.asarray(image.resize((max(width, 1), max(height, 1)), Image.Resampling.BILINEAR, box))
