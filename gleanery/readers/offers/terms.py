"""What a product's page says beside the price: its category, condition, seller and shipping cost."""

import re
from decimal import Decimal
from itertools import islice

from gleanery.page.links import link_text
from gleanery.page.metadata import Metadata
from gleanery.readers.offers.facts import labelled
from gleanery.readers.offers.layout import ProductLayout
from gleanery.readers.offers.text_flow import PICTURE
from gleanery.readers.offers.vocabulary import ShopVocabulary
from gleanery.text.money import AMOUNT, parse_amount
from gleanery.text.normal import collapse, label_key

MAX_STEPS = 8  # of a breadcrumb; more links are a menu
MAX_TERM = 60  # characters in a line that states a term; longer ones explain the shop's rules
CRUMB_REACH = 400  # characters before the heading

_BLANK = f" \t{PICTURE}"
_CRUMB_MARK = re.compile(r"\s*(?:>+|»|›|→)\s*")
_HOME = re.compile(r".*(?:首页|主页|首頁)$|(?:home(?: ?page)?|start(?:seite)?|accueil|inicio)$", re.IGNORECASE)
_SELLS = re.compile(r"由 ?([^\n，,由]{2,30}?) ?(?:负责)?(?:销售|发货[，, ]*并提供售后)")
_AFTER_SELLER = re.compile(r"\s+and (?:ship|fulfil|dispatch|deliver).*|\s*[(（]\d.*|[.。]$", re.IGNORECASE)
_THRESHOLD = re.compile(
    r"[满滿超起]|以上|不足|首重|续重|\b(?:over|above|from|ab|orders?|spend|dès|members?|prime)\b|会员", re.I
)


def read_category(metadata: Metadata, layout: ProductLayout, name: str) -> str | None:
    """The breadcrumb's steps between the home page and the product."""
    steps = metadata.breadcrumb or _marked_steps(metadata) or _written_steps(layout)
    own = label_key(name)
    steps = [step for step in steps if label_key(step) and not _HOME.match(step)]
    if steps and (last := label_key(steps[-1])) in own and 2 * len(last) > len(own):
        steps.pop()
    return " > ".join(steps) or None


def _marked_steps(metadata: Metadata) -> list[str]:
    containers = metadata.page.root.iter("nav", "ol", "ul", "div", "p")
    boxes = (box for box in containers if any("rumb" in box.get(name, "") for name in ("class", "id", "aria-label")))
    trails = ([link_text(link) for link in box.iter("a")] for box in islice(boxes, MAX_STEPS))
    return next((trail for trail in trails if 0 < len(trail) <= MAX_STEPS), [])


def _written_steps(layout: ProductLayout) -> list[str]:
    """A line above the heading such as 当前位置：首页 > 手机 > …"""
    start, end = max(0, layout.anchor - CRUMB_REACH), layout.flow.line_at(layout.anchor)[1]
    trails = (_CRUMB_MARK.split(line.strip(_BLANK)) for line in layout.flow.text[start:end].split("\n"))
    return next((trail for trail in trails if 1 < len(trail) <= MAX_STEPS and _HOME.match(trail[0])), [])


def shown_condition(pairs: dict[str, str], vocabulary: ShopVocabulary) -> str | None:
    """What the fact labelled as the condition says. The longest word decides: "like new" is not "new"."""
    text = labelled(pairs, "condition", vocabulary) or ""
    found = [(len(word[0]), state) for state, words in vocabulary.conditions.items() if (word := words.search(text))]
    return max([each for each in found if each[1] != "new"] or found)[1] if found else None


def shown_seller(layout: ProductLayout, pairs: dict[str, str], vocabulary: ShopVocabulary) -> str | None:
    text, area = layout.flow.text, layout.buying_area
    for label in vocabulary.seller_label.finditer(text, *area):
        if not layout.is_in_card(label.end() - 1):
            return _AFTER_SELLER.sub("", collapse(label[1].replace(PICTURE, ""))) or None
    sentence = _SELLS.search(text, *area)
    return sentence[1] if sentence and layout.is_own(sentence.start()) else labelled(pairs, "seller", vocabulary)


def shown_shipping_cost(layout: ProductLayout, currency: str | None, vocabulary: ShopVocabulary) -> Decimal | None:
    """The first cost stated in the buying area. One that depends on the order's size or the buyer is none."""
    flow = layout.flow
    for words in vocabulary.shipping.finditer(flow.text, *layout.buying_area):
        start, end = flow.line_at(words.start())
        line = flow.text[start:end]
        if not flow.text[words.end() : end].strip(_BLANK + ":：") and not words["free"] and not AMOUNT.search(line):
            line += " " + flow.text[end + 1 : flow.line_at(end + 1)[1]]  # a label above its value
        if len(line) > MAX_TERM or _THRESHOLD.search(line) or layout.is_in_card(words.start()):
            continue
        if words["free"]:
            if not re.search("不$|not $|no $", flow.text[start : words.start()], re.IGNORECASE):
                return Decimal(0)
        elif (cost := _cost(line, words.span(), start, currency, layout, vocabulary)) is not None:
            return cost
    return None


def _cost(
    line: str,
    label: tuple[int, int],
    start: int,
    currency: str | None,
    layout: ProductLayout,
    vocabulary: ShopVocabulary,
) -> Decimal | None:
    """The amount right after the label or else right before it, if it is not the product's own price."""
    before, after = line[: label[0] - start].rstrip(), line[label[1] - start :].lstrip(_BLANK + ":：")
    if re.match(r"free\b|免费|gratis|kostenlos|gratuite?", after, re.IGNORECASE):
        return Decimal(0)
    number = AMOUNT.search(after)
    stated = after[: number.end() + 2] if number and number.start() <= len("US $") else ""
    if number and vocabulary.sign.search(stated):
        digits = number[0]
    elif (final := vocabulary.final_amount.search(before)) and re.search(
        r"(?:^|\+|plus|zzgl\.)\W*$", before[: final.start()]
    ):
        digits = final[1] or final[2]
    else:
        return None
    return parse_amount(digits, currency, layout.locale.language) or Decimal(0)
