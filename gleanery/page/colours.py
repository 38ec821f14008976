"""The colours and the background image that a style sets."""

import re
from collections.abc import Mapping
from functools import lru_cache

_URL = re.compile(r"url\(\s*['\"]?([^'\")]*)[^)]*\)", re.IGNORECASE)
_COLOUR = re.compile(r"#[0-9a-f]{6}\b|#[0-9a-f]{3}\b|rgba?\([^)]*\)|\b[0-9a-f]{6}\b|[a-z]+")
_NOT_COLOURS = frozenset({
    "none", "transparent", "inherit", "initial", "unset", "no", "repeat", "x", "y", "scroll", "fixed", "left", "right",
    "top", "bottom", "center", "px", "em", "important", "var", "linear", "gradient", "cover", "contain",
})  # fmt: skip
_NAMED = {
    "black": "000000", "white": "ffffff", "red": "ff0000", "lime": "00ff00", "blue": "0000ff", "yellow": "ffff00",
    "aqua": "00ffff", "cyan": "00ffff", "fuchsia": "ff00ff", "magenta": "ff00ff", "gray": "808080", "grey": "808080",
    "silver": "c0c0c0", "green": "008000", "maroon": "800000", "navy": "000080", "olive": "808000", "purple": "800080",
    "teal": "008080", "orange": "ffa500", "pink": "ffc0cb", "gold": "ffd700", "brown": "a52a2a", "skyblue": "87ceeb",
    "lightgreen": "90ee90", "lightblue": "add8e6", "lightgray": "d3d3d3", "lightgrey": "d3d3d3", "violet": "ee82ee",
}  # fmt: skip


def paint_of(style: Mapping[str, str]) -> dict[str, str]:
    """Any of `background` and `color`, as `#rrggbb`, and `image`, as its address is written."""
    shorthand = style.get("background", "")
    image = _URL.search(style.get("background-image", shorthand))
    paint = {
        "background": _colour(_URL.sub("", style.get("background-color", shorthand))),
        "color": _colour(style.get("color", "")),
        "image": image[1] if image else None,
    }
    return {name: value for name, value in paint.items() if value}


@lru_cache(maxsize=1024)
def _colour(value: str) -> str | None:
    word = next((word for word in _COLOUR.findall(value.lower()) if word not in _NOT_COLOURS), None)
    if word is None:
        return None
    if word.startswith("rgb"):
        return "#" + "".join(f"{min(255, int(part)):02x}" for part in re.findall(r"\d{1,3}", word)[:3])
    digits = _NAMED.get(word, word.removeprefix("#"))
    return "#" + ("".join(digit * 2 for digit in digits) if word[0] == "#" and len(digits) == 3 else digits)
