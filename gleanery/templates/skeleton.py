"""A page's source split into markup and texts, and stencils that find those texts in other pages, without parsing."""

import re
from collections.abc import Collection, Sequence
from html import unescape
from typing import NamedTuple

from gleanery.page.visible import BLOCKS
from gleanery.text.normal import collapse

_TEXT = re.compile(r">(\s*+[^<]++)")
_WHOLE_TEXT = re.compile(r"\s*+[^<\x00\x01]++")
_END = re.compile(r"\Z")
# What differs from page to page without being shown: view state, scripts, comments, and where links and forms lead.
_UNREAD_ELEMENT = re.compile(
    r"""<(?:input [^<>]*?type=["']?hidden\b[^<>]*+|script\b[^<>]*+>[^<]*+</script|!--[^<>{]*+(?<=--))(?=>)"""
)
_UNREAD_ADDRESS = re.compile(r"""=(?:(?<= href=)|(?<= action=))(?:"[^"#<>]++"|'[^'#<>]++')(?=[^<>]*+>)""")
# In markup, each of those is a mark that no page holds. An element's follows the two characters that tell its kind.
_ELEMENT_MARK, _ADDRESS_MARK = "\0", "\1"
_KIND_LENGTH = 2
_MARK = re.compile(f"(<.{_ELEMENT_MARK}|{_ADDRESS_MARK})")
_BREAK = re.compile(rf"</?(?:{'|'.join(BLOCKS)})\b|>\s", re.IGNORECASE)

Markup = tuple[str, ...]


class Skeleton(NamedTuple):
    markup: Markup
    """What comes before each text and after the last. Pages with equal markup have the same elements."""
    texts: list[str]


def skeleton_of(source: str) -> Skeleton | None:
    if _ELEMENT_MARK in source or _ADDRESS_MARK in source:
        return None
    source = _UNREAD_ELEMENT.sub(lambda found: found[0][:_KIND_LENGTH] + _ELEMENT_MARK, source)
    pieces = _TEXT.split(_UNREAD_ADDRESS.sub(_ADDRESS_MARK, source))
    return Skeleton(tuple(pieces[::2]), pieces[1::2])


def shown(skeleton: Skeleton, start: int, end: int) -> str:
    """Some neighbouring texts, as a browser would show them on one line."""
    text = skeleton.texts[start]
    for number in range(start + 1, end):
        text += " " * bool(_BREAK.search(skeleton.markup[number])) + skeleton.texts[number]
    return collapse(unescape(text) if "&" in text else text)


class _Hole(NamedTuple):
    fixed: str
    """The source before the hole, and the hole's first characters if they are known."""
    offset: int
    """Where in `fixed` the hole starts."""
    filling: re.Pattern[str]
    number: int | None = None
    """Of the text that fills it."""


class Stencil:
    """A skeleton with holes at the texts that vary. The rest of a page is only compared, which is far quicker.

    Most holes are a menu's addresses. Those that all pages so far have filled alike are only compared too.
    """

    def __init__(self, skeleton: Skeleton, varying: Collection[int]) -> None:
        self._skeleton = skeleton
        self._holes: list[_Hole] = []
        fixed = ""
        for number, markup in enumerate(skeleton.markup):
            for piece in _MARK.split(markup):
                if piece == _ADDRESS_MARK:
                    self._holes.append(_Hole(fixed, len(fixed), _UNREAD_ADDRESS))
                elif piece.endswith(_ELEMENT_MARK):
                    self._holes.append(_Hole(fixed + piece[:_KIND_LENGTH], len(fixed), _UNREAD_ELEMENT))
                else:
                    fixed += piece
                    continue
                fixed = ""
            if number in varying:
                self._holes.append(_Hole(f"{fixed}>", len(fixed) + 1, _WHOLE_TEXT, number))
                fixed = ""
            elif number < len(skeleton.texts):
                fixed += f">{skeleton.texts[number]}"
        self._holes.append(_Hole(fixed, len(fixed), _END))
        self._usual: Sequence[str] = ()
        """For each hole, what has filled it on every page; empty once two pages differ."""
        self._open: list[_Hole] = []

    def lay_over(self, source: str) -> Skeleton | None:
        """The page's skeleton, if the page differs from the stencil only at the holes."""
        if not (fillings := _fillings(holes := self._open, source)):
            if not (fillings := _fillings(holes := self._holes, source)):
                return None
            self._close_usual_holes(fillings)
        texts = self._skeleton.texts.copy()
        for hole, filling in zip(holes, fillings, strict=True):
            if hole.number is not None:
                texts[hole.number] = filling
        return Skeleton(self._skeleton.markup, texts)

    def _close_usual_holes(self, fillings: Sequence[str]) -> None:
        self._usual = [new if new == old else "" for new, old in zip(fillings, self._usual or fillings, strict=True)]
        self._open, before = [], ""
        for hole, usual in zip(self._holes, self._usual, strict=True):
            if usual and hole.number is None:
                before += hole.fixed[: hole.offset] + usual
            else:
                self._open.append(hole._replace(fixed=before + hole.fixed, offset=len(before) + hole.offset))
                before = ""


def _fillings(holes: Sequence[_Hole], source: str) -> list[str]:
    """What stands in each hole; empty if the page does not fit."""
    fillings, at = [], 0
    for fixed, offset, filling, _ in holes:
        if not source.startswith(fixed, at) or (found := filling.match(source, at + offset)) is None:
            return []
        fillings.append(found[0])
        at = found.end()
    return fillings
