"""The character codes that web fonts use in place of digits, and the mark for a glyph that could not be read."""

import re
from functools import lru_cache

from gleanery.messages import Message

UNREAD_GLYPH = "⍰"
UNREAD_REASON = Message("values.unread_font")

PRIVATE = "\ue000-\uf8ff\U00040000-\U000dffff\U000e0200-\U0010ffff"
"""For a regular expression's set: the private use areas, and the planes that Unicode has left empty."""
PRIVATE_IN_NUMBER = re.compile(rf"[{PRIVATE}][.,]?[\d{PRIVATE}]|\d[.,]?[{PRIVATE}]|[¥￥$€£][{PRIVATE}]")

_PRIVATE = re.compile(f"[{PRIVATE}]")
_HAN = re.compile("[\u3400-\u9fff\uf900-\ufaff\U00020000-\U0003ffff]")


def is_private(character: str) -> bool:
    return _PRIVATE.match(character) is not None


@lru_cache(maxsize=8_192)
def is_stand_in(character: str) -> bool:
    """Whether a code is private, or a Han character outside the 3,755 commonest (the first level of GB 2312)."""
    if _HAN.match(character):
        return not b"\xb0" <= character.encode("gb2312", "ignore") < b"\xd8"
    return is_private(character)
