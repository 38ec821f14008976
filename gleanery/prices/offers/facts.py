"""Labelled facts on the visible page: the product's code, its stock, and its specifications."""

import re
from collections.abc import Callable, Iterator
from itertools import islice

from gleanery.page.parse import Element
from gleanery.prices.offers.flow import PICTURE, Flow, names_of
from gleanery.prices.offers.vocabulary import IN_STOCK, OUT_OF_STOCK, Vocabulary
from gleanery.text.missing import is_missing
from gleanery.text.normal import collapse, label_key

IsOwn = Callable[[int], bool]
"""Whether the text at an offset is about the page's own product."""

MAX_SPECIFICATIONS = 80
MAX_LABEL_LENGTH = 24
MAX_VALUE_LENGTH = 120
MAX_STOCK_LINE = 70  # characters; longer lines are terms of sale, not a state

_CODE = re.compile(
    r"([\s:：#.]*)(?:no\.?\s*)?([A-Z]{1,5} \d\w{1,9}(?= ?\n)|[A-Za-z0-9][\w./+-]{1,38}[A-Za-z0-9])(?![\w%]|[.,]\d)",
    re.ASCII,
)
_PAIR = re.compile(
    r"^[ \ufffc]*([^\n:：\d，。,!！?？][^\n:：，。,!！?？]{0,23})[:：]\s?([^\n]*)(?=\n([^\n]*))", re.MULTILINE
)
_NEXT_PAIR = re.compile(r"\s([\u3400-\u9fff]{2,6})：\s?")
_DISABLED = re.compile(r"disabled?|sold-?out|unavailable", re.IGNORECASE)
_BUY_IMAGE = re.compile(r"(?:add|btn|bnt)\w{0,4}(?:cart|cat\b|buy)|buy_?now", re.IGNORECASE)
_CHOICE = re.compile(r"swatch|option|variant|size|choose|badge", re.IGNORECASE)
_QUANTITY = re.compile(
    r"(?:库存|庫存|剩余|\bstock|availability)[量数 ]*[\s:：(（]*(\d+)(?![\d.-])|(\d+) (?:\w+ )?in stock", re.I
)


def read_pairs(flow: Flow, since: int, is_own: IsOwn, vocabulary: Vocabulary) -> dict[str, str]:
    """The "label: value" lines, two-column rows and definition lists from `since` on."""
    pairs: dict[str, str] = {}
    for offset, label, value in sorted([*_lines(flow, since), *_rows(flow, since)]):
        label, value = collapse(label).strip(":： "), collapse(value.replace(PICTURE, ""))
        label = re.sub(r"(?<=[\u3400-\u9fff]) (?=[\u3400-\u9fff])", "", label)
        is_fact = label and value and len(label) <= MAX_LABEL_LENGTH and len(value) <= MAX_VALUE_LENGTH
        if is_fact and label not in pairs and not _is_about_buying(label, vocabulary) and is_own(offset):
            pairs[label] = value
            if len(pairs) == MAX_SPECIFICATIONS:
                break
    return pairs


def labelled(pairs: dict[str, str], attribute: str, vocabulary: Vocabulary) -> str | None:
    by_key = {label_key(label): value for label, value in reversed(pairs.items())}
    return next((by_key[key] for key in vocabulary.labels.get(attribute, ()) if key in by_key), None)


def shown_sku(flow: Flow, is_own: IsOwn, vocabulary: Vocabulary) -> str | None:
    found = []
    keys = vocabulary.labels.get("sku", ())
    for label in vocabulary.sku_label.finditer(flow.text):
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


def shown_stock(flow: Flow, reach: tuple[int, int], is_own: IsOwn, vocabulary: Vocabulary) -> str | None:
    """The first statement of stock within `reach`."""
    text = flow.text
    found = [(each.start(), each.end(), OUT_OF_STOCK) for each in vocabulary.out_of_stock.finditer(text, *reach)]
    for each in vocabulary.in_stock.finditer(text, *reach):
        if not any(start <= each.start() < end for start, end, _ in found):
            found.append((*each.span(), IN_STOCK))
    for each in _QUANTITY.finditer(text, *reach):
        found.append((each.start() - 1, each.end(), IN_STOCK if int((each[1] or each[2])[:9]) else OUT_OF_STOCK))
    button = min((offset for offset, is_on in buy_buttons(flow, reach, is_own, vocabulary) if is_on), default=None)
    for _, end, state in sorted(found):
        if not _is_statement(flow, end - 1, vocabulary) or not is_own(end - 1):
            continue
        if state == OUT_OF_STOCK and button is not None and _is_about_a_choice(flow, end - 1, button, vocabulary):
            continue
        return state
    return None


def buy_buttons(flow: Flow, reach: tuple[int, int], is_own: IsOwn, vocabulary: Vocabulary) -> list[tuple[int, bool]]:
    """Where the product's buttons stand, each with whether it can be pressed."""
    start, end = reach
    places = [match.start() for match in vocabulary.buy.finditer(flow.text, start, end)]
    for picture in re.finditer(PICTURE, flow.text[start:end]):
        image = flow.owner(offset := start + picture.start())
        if vocabulary.buy.search(image.get("alt", "")) or _BUY_IMAGE.search(image.get("src", "")[:200]):
            places.append(offset)
    return [(offset, not any(map(_is_disabled, _near(flow.owner(offset))[:2]))) for offset in places if is_own(offset)]


def _is_about_a_choice(flow: Flow, offset: int, button: int, vocabulary: Vocabulary) -> bool:
    """Beside a working button, "sold out" may be said of one size or one branch, or wait unseen in a badge."""
    label = label_key(re.split("[:：]", flow.text[flow.line_at(offset)[0] : offset])[0])
    if label in vocabulary.labels.get("availability", ()):
        return False
    return offset > button or any(_CHOICE.search(names_of(each)) for each in _near(flow.owner(offset)))


def _is_statement(flow: Flow, offset: int, vocabulary: Vocabulary) -> bool:
    """Whether a stock word stands in a short phrase with no condition before it or in its clause."""
    owner = flow.owner(offset)
    if owner.tag == "a" and re.match(r"https?:|/", owner.get("href", "")) and len(flow.text_of(owner).encode()) > 15:
        return False  # a headline
    line, span = flow.line_at(offset), flow.spans[owner]
    start, end = max(line[0], span[0]), min(line[1], span[1])
    clause = flow.text[start:offset] + re.split(r"[，,。;；(（]|\. | - ", flow.text[offset:end])[0]
    return end - start <= MAX_STOCK_LINE and not vocabulary.not_stock.search(clause)


def _is_disabled(element: Element) -> bool:
    classes = (name for name in element.get("class", "").split() if ":" not in name)  # not `disabled:opacity-50`
    return element.get("disabled") is not None or any(map(_DISABLED.search, classes))


def _near(element: Element) -> list[Element]:
    return [element, *islice(element.iterancestors(), 2)]


def _is_about_buying(label: str, vocabulary: Vocabulary) -> bool:
    key = label_key(label)
    is_stock = key in vocabulary.labels.get("availability", ())
    return is_stock or key in vocabulary.not_specification or key in vocabulary.meanings or key.endswith("价")


def _lines(flow: Flow, since: int) -> Iterator[tuple[int, str, str]]:
    for pair in _PAIR.finditer(flow.text, since):
        if pair[2].startswith("//"):
            continue
        value, *more = _NEXT_PAIR.split(pair[2].strip() or ("" if re.search("[:：]", pair[3]) else pair[3]))
        yield pair.start(1), pair[1], value
        for label, value in zip(more[::2], more[1::2], strict=True):
            yield pair.start(1), label, value


def _rows(flow: Flow, since: int) -> Iterator[tuple[int, str, str]]:
    for element, (start, _) in flow.spans.items():
        if start < since:
            continue
        if element.tag == "dt" and (value := element.getnext()) is not None and value.tag == "dd":
            yield start, flow.text_of(element), flow.text_of(value)
        elif element.tag == "tr" and len(element) in (2, 4):
            cells = [flow.text_of(cell) for cell in element]
            for label, text in zip(cells[::2], cells[1::2], strict=True):
                if not re.search(r"[:：]\s*\S", label):
                    yield start, label, text
