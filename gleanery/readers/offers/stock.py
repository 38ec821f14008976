"""Whether the visible page says that its product can be bought."""

import re
from itertools import islice

from gleanery.page.parse import Element
from gleanery.readers.offers.facts import IsOwn
from gleanery.readers.offers.text_flow import PICTURE, TextFlow, names_of
from gleanery.readers.offers.vocabulary import IN_STOCK, OUT_OF_STOCK, ShopVocabulary
from gleanery.text.normal import label_key

MAX_STOCK_LINE = 70  # characters; longer lines are terms of sale, not a state

_DISABLED = re.compile(r"disabled?|sold-?out|unavailable", re.IGNORECASE)
_BUY_IMAGE = re.compile(r"(?:add|btn|bnt)\w{0,4}(?:cart|cat\b|buy)|buy_?now|\b(?:buy|goumai)\.", re.IGNORECASE)
_ADD_TO_CART = re.compile(r"add[-_]?(?:to)?[-_]?(?:cart|basket|bag)|(?:cart|basket)/add", re.IGNORECASE)
_CHOICE = re.compile(r"swatch|option|variant|size|choose|badge", re.IGNORECASE)
_NOTED_CHOICE = re.compile(r"[^:：¥￥$€£]{1,20}[(（][^()（）]+[)）]")  # 白色（缺货）
_QUANTITY = re.compile(
    r"(?:库存|庫存|剩余|\bstock|availability)[量数 ]*[\s:：(（]*(\d+)(?![\d.-])|(\d+) (?:\w+ )?in stock", re.I
)
_YES_OR_NO = r"(?:(有|是|充足|yes)|暂?无|否|no(?! \w))(?!\w)"
_ANSWER = re.compile(r"(?:库存|庫存|有货|现货|in stock)(?:状态|情况)?[:：\n]\s*" + _YES_OR_NO, re.IGNORECASE)


def shown_stock(flow: TextFlow, reach: tuple[int, int], is_own: IsOwn, vocabulary: ShopVocabulary) -> str | None:
    """The first statement of stock within `reach`, or else one under a label further down."""
    if _is_not_yet_on_sale(flow, reach, is_own, vocabulary):
        return OUT_OF_STOCK
    if state := stock_within(flow, reach, is_own, vocabulary):
        return state
    waiting = vocabulary.notify_me.search(flow.text, *reach)
    if waiting and is_own(waiting.start()) and not any(on for _, on in buy_buttons(flow, reach, is_own, vocabulary)):
        return OUT_OF_STOCK
    label = vocabulary.stock_label.search(flow.text, reach[1])
    return label and stock_within(flow, (label.start(), flow.line_at(label.end())[1]), is_own, vocabulary)


def _is_not_yet_on_sale(flow: TextFlow, reach: tuple[int, int], is_own: IsOwn, vocabulary: ShopVocabulary) -> bool:
    """Words that say so, or a pre-order whose button is disabled. Above a working button the words must stand alone."""
    buttons = buy_buttons(flow, reach, is_own, vocabulary)
    working = min((offset for offset, is_on in buttons if is_on), default=None)
    for words in vocabulary.not_yet_on_sale.finditer(flow.text, *reach):
        offset = words.start()
        line = flow.text[slice(*flow.line_at(offset))].strip()
        if len(line) > MAX_STOCK_LINE or not is_own(offset):
            continue
        if working is None or (line == words[0] and not _is_about_a_choice(flow, offset, working, vocabulary)):
            return True
    is_disabled = bool(buttons) and working is None and not has_choices(flow, reach)
    return is_disabled and any(is_own(words.start()) for words in vocabulary.pre_order.finditer(flow.text, *reach))


def stock_statement(
    flow: TextFlow, reach: tuple[int, int], state: str, is_own: IsOwn, vocabulary: ShopVocabulary
) -> str:
    """The text of the element that says `state` in words."""
    words = (vocabulary.in_stock if state == IN_STOCK else vocabulary.out_of_stock).finditer(flow.text, *reach)
    texts = (flow.text_of(flow.owner(each.start())) for each in words if is_own(each.start()))
    return next((text for text in texts if len(text) <= MAX_STOCK_LINE), "")


def stock_in_cell(text: str, vocabulary: ShopVocabulary) -> str | None:
    """What a cell under a stock header says: a word, a yes or no, or a quantity."""
    if vocabulary.out_of_stock.search(text) or re.fullmatch(r"0\D?", text):
        return OUT_OF_STOCK
    answer = re.fullmatch(_YES_OR_NO, text, re.IGNORECASE)
    return (IN_STOCK if answer[1] else OUT_OF_STOCK) if answer else None


def buy_buttons(
    flow: TextFlow, reach: tuple[int, int], is_own: IsOwn, vocabulary: ShopVocabulary
) -> list[tuple[int, bool]]:
    """Where the product's buttons stand, each with whether it can be pressed."""
    start, end = reach
    places = [match.start() for match in vocabulary.buy.finditer(flow.text, start, end) if not _is_message(flow, match)]
    for picture in re.finditer(PICTURE, flow.text[start:end]):
        image = flow.owner(offset := start + picture.start())
        if vocabulary.buy.search(image.get("alt", "")) or _BUY_IMAGE.search(image.get("src", "")[:200]):
            places.append(offset)
    for button in flow.buttons:
        low, high = flow.spans[button]
        is_new = start <= low < high <= end and not any(low <= offset < high for offset in places)
        if is_new and _adds_to_cart(button, flow.text_of(button), vocabulary):
            places.append(high - 1 - flow.text.endswith(" ", low, high))
    return [(offset, not any(map(_is_disabled, _near(flow.owner(offset))[:2]))) for offset in places if is_own(offset)]


def has_choices(flow: TextFlow, reach: tuple[int, int]) -> bool:
    """Whether there is a size or colour to choose, until which a button may be disabled."""
    boxes = (
        each for each, (start, end) in flow.spans.items() if reach[0] <= start < reach[1] or start <= reach[0] < end
    )
    return any(
        _CHOICE.search(names_of(box)) or any(each.tag == "select" or each.get("type") == "radio" for each in box)
        for box in boxes
    )


def _is_message(flow: TextFlow, words: re.Match[str]) -> bool:
    """Whether a button's words stand in a sentence, as in 商品已成功加入购物车！"""
    owner = flow.owner(words.start())
    is_control = any(each.tag in ("a", "button", "input") for each in _near(owner))
    return not is_control and flow.text_of(owner).endswith(("!", "！", "。", "."))


def _adds_to_cart(button: Element, text: str, vocabulary: ShopVocabulary) -> bool:
    """Whether its markup says so. Shops name their buttons in English, whatever their language."""
    form = next(button.iterancestors("form"), None)
    action = form.get("action", "") if form is not None and button.get("type", "submit") == "submit" else ""
    is_waiting = any(
        words.search(text) for words in (vocabulary.out_of_stock, vocabulary.notify_me, vocabulary.not_yet_on_sale)
    )
    return len(text) > 1 and not is_waiting and bool(_ADD_TO_CART.search(f"{names_of(button)} {action}"))


def stock_within(flow: TextFlow, reach: tuple[int, int], is_own: IsOwn, vocabulary: ShopVocabulary) -> str | None:
    text = flow.text
    found = [(each.start(), each.end(), OUT_OF_STOCK) for each in vocabulary.out_of_stock.finditer(text, *reach)]
    for each in vocabulary.in_stock.finditer(text, *reach):
        if not any(start <= each.start() < end for start, end, _ in found):
            found.append((*each.span(), IN_STOCK))
    for each in _QUANTITY.finditer(text, *reach):
        found.append((each.start() - 1, each.end(), IN_STOCK if int((each[1] or each[2])[:9]) else OUT_OF_STOCK))
    for each in _ANSWER.finditer(text, *reach):
        found.append((each.start() - 1, each.end(), IN_STOCK if each[1] else OUT_OF_STOCK))
    button = min((offset for offset, is_on in buy_buttons(flow, reach, is_own, vocabulary) if is_on), default=None)
    for _, end, state in sorted(found):
        if not _is_statement(flow, end - 1, vocabulary) or not is_own(end - 1):
            continue
        if state == OUT_OF_STOCK and button is not None and _is_about_a_choice(flow, end - 1, button, vocabulary):
            continue
        return state
    return None


def _is_about_a_choice(flow: TextFlow, offset: int, button: int, vocabulary: ShopVocabulary) -> bool:
    """Beside a working button, "sold out" may be said of one size or one branch, or wait unseen in a badge."""
    label = label_key(re.split("[:：]", flow.text[flow.line_at(offset)[0] : offset])[0])
    if label in vocabulary.labels.get("availability", ()):
        return False
    owner = flow.owner(offset)
    is_choice = owner.tag in ("a", "label", "li", "span", "button") and _NOTED_CHOICE.fullmatch(flow.text_of(owner))
    return offset > button or bool(is_choice) or any(_CHOICE.search(names_of(each)) for each in _near(owner))


def _is_statement(flow: TextFlow, offset: int, vocabulary: ShopVocabulary) -> bool:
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
