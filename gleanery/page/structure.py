"""A page's structure: the set of its tags with their classes, cheap enough to take from every page."""

import re
import struct
from functools import lru_cache
from zlib import crc32

Marks = frozenset[int]
"""A 16-bit hash for each tag with its first class, such as `div.price`. Numbers in classes are left out."""

MAX_CHARACTERS = 500_000  # what a longer page adds is more rows of the same

_TAG = re.compile(r"""<([a-zA-Z][a-zA-Z0-9]*+)(?:(?=\s)(?:[^<>=]*+=)+?(?<=\sclass=)["']?\s*+([a-zA-Z_-]++))?""")
# Every page has the first few. The others come and go with what an editor typed.
_UNTELLING = frozenset(("html", "head", "body", "title", "meta", "link", "script", "style", "br", "b", "strong", "em"))


def structure_of(source: str) -> bytes:
    """The page's marks, packed for storing. It ends in a spare byte, so it is not empty even for a blank page."""
    marks = sorted({mark for found in set(_TAG.findall(source, 0, MAX_CHARACTERS)) if (mark := _mark(*found))})
    return struct.pack(f"<{len(marks)}Hx", *marks)


def marks_of(structure: bytes) -> Marks:
    return frozenset(struct.unpack(f"<{len(structure) // 2}Hx", structure))


@lru_cache(maxsize=4096)
def _mark(tag: str, name: str) -> int:
    tag = tag.lower()
    return 0 if tag in _UNTELLING and not name else crc32(f"{tag}.{name}".encode()) % 0xFFFF + 1
