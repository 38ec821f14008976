"""Putting into a page's text the digits that its web fonts draw, where they are not what the codes say.

This module decides which fonts matter, and what a missing one means. Recognizing a glyph is left to a `Font`.
"""

import re
from base64 import b64decode
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from copy import deepcopy
from dataclasses import replace
from functools import lru_cache, partial
from itertools import groupby
from typing import NamedTuple, Protocol
from urllib.parse import unquote_to_bytes

from lxml import etree

from gleanery.messages import Message
from gleanery.page.font_faces import FontFace, family_names
from gleanery.page.links import base_url
from gleanery.page.parse import Element, Page
from gleanery.page.stylesheets import Fetch, file_address
from gleanery.page.visible import BLOCKS, UNSHOWN
from gleanery.text.glyph_codes import PRIVATE, PRIVATE_IN_NUMBER, UNREAD_GLYPH, is_private, is_stand_in
from gleanery.text.normal import Unreadable

MAX_FONTS = 20  # files of one page
MIN_RARE_RUN = 2  # rare Han characters side by side; one alone is usual in a name

_ICON_NAME = re.compile(r"icon|\bico|awesome|fontello|symbol|\bfa[bsr]?\b", re.IGNORECASE)
_PRIVATE = re.compile(f"[{PRIVATE}]")
_PRIVATE_PAIR = re.compile(rf"([{PRIVATE}])[.,]?(?!\1)[{PRIVATE}]")
_WORD = re.compile(r"[A-Za-z][a-z]{2}|[A-Z]{4}|[\u4e00-\u9fff]{4}")  # longer than a unit or a currency's code
_REFUSED_BY_LXML = re.compile(r"[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")
_DIGIT = re.compile("[0-9]")


class Font(Protocol):
    def has(self, character: str) -> bool: ...

    def drawn_for(self, characters: frozenset[str]) -> dict[str, str]:
        """Those that draw something else than their codes say, each with what it draws or with `UNREAD_GLYPH`."""


OpenFont = Callable[[bytes], Font | Unreadable]


class _Text(NamedTuple):
    """An element's text or tail."""

    node: Element
    is_tail: bool
    text: str
    owner: Element
    families: tuple[str, ...]
    line: int
    """Texts with the same number are not parted by a block."""


def with_fonts(page: Page, fetch: Fetch, open_font: OpenFont) -> Page:
    """The page with its digits as a visitor sees them, and `UNREAD_GLYPH` for each that cannot be told."""
    page = replace(page, apply_fonts=partial(with_fonts, fetch=fetch, open_font=open_font))
    faces = [face for sheet in page.view.sheets for face in sheet.font_faces]
    whole_text = etree.tostring(page.root, method="text", encoding="unicode") if faces else ""
    if not _PRIVATE_PAIR.search(whole_text):
        faces = [face for face in faces if not _ICON_NAME.search(face.family)]
    if not faces:
        return page
    if {face.family for face in faces} == set((families := _body_families(page))[:1]):
        # The one font is that of all text. If it is ordinary, the cascade need not be worked out for each element.
        fonts = _PageFonts(page, faces, [_Text(page.root, False, whole_text, page.root, families, 0)], fetch, open_font)
        if not fonts.changed_texts():
            return replace(page, font_files=fonts.files)
    fonts = _PageFonts(page, faces, list(_texts_of(page)), fetch, open_font)
    changes = fonts.changed_texts()
    page = replace(page, font_files=fonts.files, font_faults=tuple(fonts.faults))
    return _with_texts(page, changes) if changes else page


class _PageFonts:
    """The fonts of one page. A file is asked for only when a text that may be a number is set in it."""

    def __init__(
        self, page: Page, faces: Sequence[FontFace], texts: Sequence[_Text], fetch: Fetch, open_font: OpenFont
    ) -> None:
        self._page, self._fetch, self._open_font = page, fetch, open_font
        self._faces: dict[str, list[FontFace]] = defaultdict(list)
        for face in sorted(faces, key=lambda face: face.is_regular):
            self._faces[face.family].insert(0, face)  # the last rule wins
        self._texts = texts
        self._opened: dict[FontFace, Font | Unreadable] = {}
        self._number_families: dict[str, bool] = {}
        self.files: dict[str, bytes | None] = {}
        self.faults: list[str] = []

    def changed_texts(self) -> list[_Text]:
        """The texts that are set in a font which disguises digits, as they are drawn."""
        groups: dict[tuple[str, ...], list[int]] = defaultdict(list)
        for number, text in enumerate(self._texts):
            groups[text.families].append(number)
        changed = []
        for families, numbers in groups.items():
            if not self._faces.keys().isdisjoint(families) and (table := self._translation(families, numbers)):
                texts = (self._texts[number] for number in numbers)
                changed += [text._replace(text=text.text.translate(table)) for text in texts]
        return changed

    def _translation(self, families: tuple[str, ...], numbers: list[int]) -> dict[int, str]:
        """What to put for the characters of the texts that are set in one list of families."""
        characters = set("".join(self._texts[number].text for number in numbers))
        digits, stand_ins = characters & set("0123456789"), set(filter(is_stand_in, characters))
        if stand_ins and not any(self._may_be_number(number) for number in numbers):
            stand_ins = set()
        table: dict[int, str] = {}
        for family in families:
            if family not in self._faces or _ICON_NAME.search(family):
                digits = set()  # an installed font draws them, or falls back on one
            for face in self._faces.get(family, ()):
                if not (covered := frozenset(filter(face.covers, digits | stand_ins))):
                    continue
                font = self._font(face)
                if isinstance(font, Unreadable):
                    table |= self._unread(numbers, font.reason, self._is_for_numbers(family), covered)
                else:
                    covered = frozenset(filter(font.has, covered))
                    drawn = font.drawn_for(covered)
                    table |= str.maketrans(drawn)
                    if UNREAD_GLYPH in drawn.values():
                        self._note(Message("markup.glyphs_unknown", font=family))
                digits, stand_ins = digits - covered, stand_ins - covered
                if not face.ranges and not all(each.is_regular for each in self._faces[family]):
                    break  # the family's other faces are other weights of the same glyphs
        return table

    def _may_be_number(self, number: int) -> bool:
        """Whether a text has codes that may stand for digits, rather than an icon or a rare character in a word."""
        text = self._texts[number]
        if _PRIVATE.search(text.text):
            return not _is_named_icon(text) or _PRIVATE_PAIR.search(self._around(number)) is not None
        words = groupby(filter(str.isalpha, text.text), key=is_stand_in)
        rare = max((len(list(run)) for is_rare, run in words if is_rare), default=0)
        return rare >= MIN_RARE_RUN or (rare > 0 and self._is_for_numbers(text.families[0]))

    def _unread(self, numbers: list[int], reason: str, is_for_numbers: bool, covered: frozenset[str]) -> dict[int, str]:
        """Without their font, the characters that cannot be taken as written."""
        doubted = set(covered) if is_for_numbers else set()
        for number in numbers:
            text = self._texts[number]
            if _PRIVATE.search(text.text) and not _is_icon(text) and PRIVATE_IN_NUMBER.search(self._around(number)):
                doubted.update(filter(is_private, covered.intersection(text.text)))
        if doubted:
            self._note(reason)
        return dict.fromkeys(map(ord, doubted), UNREAD_GLYPH)

    def _around(self, number: int) -> str:
        """A text with the two characters on each side that touch it."""
        text = self._texts[number]
        before, after = (
            "".join(each.text for each in self._texts[side] if each.line == text.line)
            for side in (slice(max(number - 2, 0), number), slice(number + 1, number + 3))
        )
        return before[-2:] + text.text + after[:2]

    def _is_for_numbers(self, family: str) -> bool:
        """Whether a family sets numbers and no words, and shows no sign of being an ordinary, published typeface."""
        if family not in self._number_families:
            faces = self._faces.get(family, [])
            texts = [text for text in self._texts if family in text.families]
            common = ("".join(" " if is_stand_in(each) else each for each in text.text) for text in texts)
            self._number_families[family] = not (
                not faces
                or _is_published(faces)
                or all(map(_is_icon, texts))
                or family in _body_families(self._page)
                or any(map(_WORD.search, common))
                or not any(_DIGIT.search(text.text) or sum(map(is_stand_in, text.text)) > 1 for text in texts)
            )
        return self._number_families[family]

    def _font(self, face: FontFace) -> Font | Unreadable:
        if face not in self._opened:
            font = self._load(face, face.sources[0])
            for source in face.sources[1:]:  # worth more requests only where values would be lost
                if isinstance(font, Unreadable) and self._is_for_numbers(face.family):
                    font = other if not isinstance(other := self._load(face, source), Unreadable) else font
            self._opened[face] = font
        return self._opened[face]

    def _load(self, face: FontFace, source: str) -> Font | Unreadable:
        body: bytes | None
        if source[:5].lower() == "data:":
            name, body = f"“{face.family}”", _data_of(source)
        else:
            name = file_address(face.sheet_url or base_url(self._page), source, self._page.charset) or source
            if name not in self.files:
                if len(self.files) == MAX_FONTS:
                    return Unreadable("", Message("markup.many_fonts", limit=MAX_FONTS))
                self.files[name] = self._fetch(name)
            body = self.files[name]
        if body is None:
            return Unreadable("", Message("markup.font_missing", font=name))
        font = self._open_font(body)
        return (
            Unreadable("", Message("markup.font_fault", font=name, fault=font.reason))
            if isinstance(font, Unreadable)
            else font
        )

    def _note(self, fault: str) -> None:
        if fault not in self.faults:
            self.faults.append(fault)


def _body_families(page: Page) -> tuple[str, ...]:
    body = page.root.find("body")
    return () if body is None else family_names(page.view.inherited(body, "font-family"))


def _is_published(faces: Sequence[FontFace]) -> bool:
    """A typeface comes in several weights, or may be installed. A name proves nothing: swapped copies keep it."""
    has_weights = len(faces) > 1 and not all(face.is_regular for face in faces)
    return has_weights or any(face.has_local_source for face in faces)


def _is_named_icon(text: _Text) -> bool:
    return _ICON_NAME.search(f"{text.owner.get('class', '')} {' '.join(text.families[:1])}") is not None


def _is_icon(text: _Text) -> bool:
    return _is_named_icon(text) or (text.owner.tag == "i" and _PRIVATE.fullmatch(text.text.strip()) is not None)


@lru_cache(maxsize=16)
def _data_of(uri: str) -> bytes:
    header, _, data = uri.partition(",")
    try:
        content = unquote_to_bytes(data)
        return b64decode(content + b"==") if header.lower().endswith("base64") else content  # padding is optional
    except ValueError:
        return b""


def _texts_of(page: Page) -> Iterator[_Text]:
    """The texts of the page in order, each with the font families that it inherits."""
    inherited: list[tuple[Element, tuple[str, ...]]] = [(page.root, ())]
    line = 0
    walk = etree.iterwalk(page.root, events=("start", "end"))
    for event, element in walk:
        line += element.tag in BLOCKS
        if event == "end":
            inherited.pop()
            if element.tail:
                yield _Text(element, True, element.tail, *inherited[-1], line)
        elif element.tag in UNSHOWN:
            inherited.append(inherited[-1])
            walk.skip_subtree()
        else:
            inherited.append((element, family_names(page.view.font_family(element)) or inherited[-1][1]))
            if element.text:
                yield _Text(element, False, element.text, *inherited[-1], line)


def _with_texts(page: Page, texts: Sequence[_Text]) -> Page:
    root = deepcopy(page.root)
    copies = dict(zip(page.root.iter(), root.iter(), strict=True))
    for text in texts:
        setattr(copies[text.node], "tail" if text.is_tail else "text", _REFUSED_BY_LXML.sub("", text.text))
    return replace(page, root=root, is_redrawn=True)
