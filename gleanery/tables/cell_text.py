"""Where a value is not simply the text that is shown: raised marks, struck values, texts cut short, and icons."""

import re
from collections.abc import Sequence
from itertools import islice

from gleanery.page.parse import Element
from gleanery.text.labels import MAX_PLAIN_WIDTH, width
from gleanery.text.normal import collapse

ELLIPSES = ("…", "..", "⋯")
# In pixels. A larger picture is a photograph or a logo, and its `alt` is a caption.
_MAX_ICON_HEIGHT = 48

_FOOTNOTE_MARK = re.compile(r"[\[(（]?(?:注|note )?(?:\d{1,2}(?:, ?\d{1,2})*|[a-z])[\])）]?|[*†‡§①-⑳注]{1,3}")
_POWER_OF_TEN = re.compile(r"(?:[×x*(（/] ?)10$")
_WHOLE_AMOUNT = re.compile(r"\d[\d,]*$")
_CURRENCY = re.compile(r"[¥￥$€£元]")
_FILE_NAME = re.compile(r".*\.(?:gif|png|jpe?g|svg|webp)|icon|image|img|图片|图标", re.IGNORECASE)


def may_be_mark(text: str) -> bool:
    """Whether a text would be a footnote mark, an exponent or cents if it were raised."""
    return len(text) < 9 and _FOOTNOTE_MARK.fullmatch(text) is not None


def raised_text(mark: str, before: str, after: str) -> str:
    """What a raised mark adds to the text around it: a unit's power, an exponent or cents. A footnote adds nothing."""
    if not mark.isdecimal():
        return ""
    if _POWER_OF_TEN.search(before):
        return f"^{mark}"
    if len(mark) == 2 and before.endswith((".", ",")) and before[-2:-1].isdigit():
        return mark
    if len(mark) == 2 and _WHOLE_AMOUNT.search(before) and "." not in before and _CURRENCY.search(before + after[:2]):
        return f".{mark}"
    word = before[-3:].lower()
    is_unit = word.endswith(("米", "ｍ")) or re.search(r"(?<![a-z])(?:[ckdmh]?m|ft|in|mi|yd|s)$", word)
    return mark if mark in ("2", "3") and is_unit else ""


def supersedes(current: Sequence[str], struck: Sequence[str]) -> bool:
    """Whether the texts that are not struck replace those that are. A unit beside a struck number does not."""
    is_value = str.isdigit if any(map(str.isdigit, "".join(struck))) else str.isalnum
    return any(map(is_value, "".join(current)))


def uncut(text: str, element: Element) -> str:
    """A text that ends in an ellipsis, completed from the `title` of its element or of one just around it."""
    stem = text.rstrip("….⋯ ")
    for holder in (element, *islice(element.iterancestors(), 3)) if stem else ():
        title = collapse(holder.get("title", ""))
        if (at := title.find(stem)) >= 0 and len(title) > at + len(stem):
            return title[at:]
    return text


def icon_text(cell: Element) -> str:
    """What the icons of a cell without text stand for: their `alt`, `aria-label` or `title`."""
    words = []
    for icon in islice(cell.iter("img", "i", "span", "svg"), 8):
        word = collapse(icon.get("alt") or icon.get("aria-label") or icon.get("title") or "")
        height = icon.get("height", icon.get("width", "")).removesuffix("px")
        is_small = not height.isdecimal() or int(height[:9]) <= _MAX_ICON_HEIGHT
        if word and is_small and width(word) <= MAX_PLAIN_WIDTH and not _FILE_NAME.fullmatch(word):
            words.append(word)
    return " ".join(dict.fromkeys(words))
