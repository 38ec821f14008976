"""Labelled facts on the visible page: the product's code and its specifications."""

import re
from collections.abc import Callable, Iterator

from gleanery.readers.offers.text_flow import PICTURE, TextFlow, names_of
from gleanery.readers.offers.vocabulary import ShopVocabulary
from gleanery.text.missing import is_missing
from gleanery.text.normal import collapse, label_key
from gleanery.text.pairs import clean_value, inline_pairs

IsOwn = Callable[[int], bool]
"""Whether the text at an offset is about the page's own product."""

MAX_SPECIFICATIONS = 80
MAX_LABEL_LENGTH = 24
MAX_VALUE_LENGTH = 120

_CODE = re.compile(
    r"([\s:：#.]*)(?:no\.?\s*)?([A-Z]{1,5} \d\w{1,9}(?= ?\n)|[A-Za-z0-9][\w./+-]{1,38}[A-Za-z0-9])(?![\w%]|[.,]\d)",
    re.ASCII,
)
_LINE_WITH_COLON = re.compile(r"^([^\n:：︰﹕]*+[:：︰﹕].*)(?=\n(.*))", re.MULTILINE)
_SPACED_HAN = re.compile(r"(?<=[\u3400-\u9fff]) (?=[\u3400-\u9fff])")
_PROSE = re.compile(r"[！？]|。.|[¥￥]\d|\d\d:\d\d:\d\d|满\d+元?减")
_TALK = re.compile(
    r"comment|(?<!p)review|consult|discuss|question|faq|foot(?!wear|ball)|copyright|service|help", re.IGNORECASE
)


def read_pairs(flow: TextFlow, since: int, is_own: IsOwn, vocabulary: ShopVocabulary) -> dict[str, str]:
    """The "label: value" lines, two-column rows and definition lists from `since` on."""
    pairs: dict[str, str] = {}
    for offset, label, value in sorted([*_lines(flow, since), *_rows(flow, since)]):
        label, value = collapse(label).strip(":： "), collapse(value.replace(PICTURE, ""))
        label = _SPACED_HAN.sub("", label)
        if (
            label not in pairs
            and _is_fact(label, value, vocabulary)
            and is_own(offset)
            and not _is_talk(flow, offset, since)
        ):
            pairs[label] = value
            if len(pairs) == MAX_SPECIFICATIONS:
                break
    return pairs


def labelled(pairs: dict[str, str], attribute: str, vocabulary: ShopVocabulary) -> str | None:
    by_key = dict(zip(map(label_key, reversed(pairs)), reversed(pairs.values()), strict=True))
    return next((by_key[key] for key in vocabulary.labels.get(attribute, ()) if key in by_key), None)


def shown_sku(
    flow: TextFlow, is_own: IsOwn, vocabulary: ShopVocabulary, reach: tuple[int, int] | None = None
) -> str | None:
    found = []
    keys = vocabulary.labels.get("sku", ())
    for label in vocabulary.sku_label.finditer(flow.text, *(reach or (0, len(flow.text)))):
        code = _CODE.match(flow.text, label.end())
        if (
            not code
            or is_missing(code[2])
            or not (re.search(r"\d", code[2]) or (code[1].strip() and (code[2].isupper() or "-" in code[2])))
        ):
            continue
        before = flow.text[flow.line_at(label.start())[0] : label.start()]
        is_tail = len(label[0].split()) == 1 and len(label[0]) != 3 and re.search(r"[^\W\d] ?$", before)  # promo code
        if (not is_tail or (not label[0].isascii() and len(label[0]) > 2)) and is_own(label.start()):
            found.append(
                (keys.index(key) if (key := label_key(label[0])) in keys else len(keys), label.start(), code[2])
            )
    return min(found)[2] if found else None


def _is_fact(label: str, value: str, vocabulary: ShopVocabulary) -> bool:
    is_short = 0 < len(label) <= MAX_LABEL_LENGTH and 0 < len(value) <= MAX_VALUE_LENGTH
    is_label = re.search(r"[^\W\d]", label) and not re.search(r"[，。？?!！*]|\d{4}-\d", label)
    return bool(is_short and is_label) and not _PROSE.search(value) and not _is_about_buying(label, vocabulary)


def _is_talk(flow: TextFlow, offset: int, anchor: int) -> bool:
    """Whether a pair is a review or a question, whose label is a person's name."""
    return any(_TALK.search(names_of(box)) for box in flow.around(offset, anchor))


def _is_about_buying(label: str, vocabulary: ShopVocabulary) -> bool:
    key = label_key(label)
    is_stock = key in vocabulary.labels.get("availability", ())
    is_listed = key in vocabulary.not_specification or key in vocabulary.meanings
    return is_stock or is_listed or key.endswith("价") or vocabulary.contact.search(label) is not None


def _lines(flow: TextFlow, since: int) -> Iterator[tuple[int, str, str]]:
    """A label that ends its line has its value on the next, unless that line has a label too."""
    for found in _LINE_WITH_COLON.finditer(flow.text, since):
        line, below = found[1].replace(PICTURE, " "), found[2]
        for pair in inline_pairs(line):
            is_open = not line[pair.value_at :].strip() and not re.search("[:：]", below)
            value = below if is_open else clean_value(line[pair.value_at : pair.value_end])
            yield found.start() + pair.label_at, pair.label, value


def _rows(flow: TextFlow, since: int) -> Iterator[tuple[int, str, str]]:
    for element, start in flow.placed("dt", "tr"):
        if start < since:
            continue
        if element.tag == "dt" and (value := element.getnext()) is not None and value.tag == "dd":
            yield start, flow.text_of(element), flow.text_of(value)
        elif element.tag == "tr" and len(element) in (2, 4):
            cells = [flow.text_of(cell) for cell in element]
            for label, text in zip(cells[::2], cells[1::2], strict=True):
                if not re.search(r"[:：]\s*\S", label):
                    yield start, label, text
