"""The amounts on the visible page, and how strongly each looks like the product's price."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from decimal import Decimal
from functools import cache, lru_cache
from itertools import islice

from gleanery.omissions import limited
from gleanery.page.parse import Element
from gleanery.readers.offers.text_flow import PICTURE, TextFlow, names_of
from gleanery.readers.offers.vocabulary import PAID_MEANINGS, AmountMeaning, ShopVocabulary
from gleanery.text.currencies import Locale
from gleanery.text.money import AMOUNT, parse_amount
from gleanery.text.normal import label_key

MAX_AMOUNTS = 2_000  # these two bound the work on a page that is nothing but numbers
MAX_NUMBERS = 50_000
LABEL_REACH = 40  # characters before an amount in which its label can begin

DENIAL = re.compile(r"(?:非|\bnon-? ?)$", re.IGNORECASE)

_ONLY_AFTER = "元圆円원"
_UNTIL_SIGN = re.compile(r"(?:[.,]-|([-–~～至][\d.,]+))? ?")
_CENTS_AFTER_SIGN = re.compile(r"€(\d\d)(?![\d.,])")  # 19€99
_SPACE = " \t\n"
_FILLER = re.compile(r"(?:[\s:：=(（)）\ufffc]|仅需?|低至|约|为|only|from|just|up to|of|is)*$", re.IGNORECASE)
_REMARK = re.compile(r"[(（][^()（）\d]*[)）](?=[\s:：]*$)")  # 售价(含税)：
_HAN_LABEL = re.compile(r"(?![评評])[\u3400-\u9fff][价價]格?$")  # 评价 counts reviews
_SPACED_HAN = re.compile(r"(?<=[\u3400-\u9fff]) (?=[\u3400-\u9fff])")
_RANGE = re.compile(r"\s*(?:[-–—~～至到]|to)\s*")
_UP_TO_WAN = re.compile(r" ?[-–—~～至到] ?(\d+(?:\.\d+)?) ?万")
_BARE_END = re.compile(r"[.,]?-? ?(?:[-–~～起/(（\t\n])")
_CUT_BY_PICTURE = re.compile(f"[.,]?{PICTURE}+[.,]?\\d")
_CUT_AMOUNT = re.compile(f"[¥￥$€£][\\d.,]+{PICTURE}[\\d.,]")
_PRICE_FILE = re.compile(r"price|jiage", re.IGNORECASE)
_BARE_LABEL = re.compile(r"[:：](?= ?[¥￥$€£]?[ .,]*元? ?\n(?![^\n]{0,4}[\d\ufffc]))")
_PRICES = {*PAID_MEANINGS, AmountMeaning.LIST} - {AmountMeaning.UNLABELLED}
_STRUCK_CLASS = re.compile(
    r"(?<![a-z])(?:old|was|market|mkt|orig|origin|original|list|rrp|msrp|compare|before|previous|del|line)"
    r"[-_]*(?:at[-_]*)?price|price[-_]+(?:old|was|market|orig|list|rrp|compare|before|del|line)(?:inal|in)?(?![a-z])"
    r"|strike|line-?through|crossed|(?<![\w-])(?:market|old|was|rrp|del)(?![\w-])",
    re.IGNORECASE,
)
_OTHER_CLASS = re.compile(
    r"(?<![a-z])(?:shipping|freight|coupon|instal+ments?|savings?|mini-?cart|related|recommend\w*|up-?sells?"
    r"|cross-?sells?|recently|warranty)(?![a-z])",
    re.IGNORECASE,
)
_STATE_CLASS = re.compile(r"(?<![a-z])(?:has|is|with|no|and)[-_]\S*", re.IGNORECASE)  # "has-coupon" is no coupon
_CURRENT_CLASS = re.compile(
    r"(?<![a-z])(?:sale|special|final|current|now|new|promo|shop|our|sell)[-_]*price"
    r"|price[-_]+(?:item--)?(?:sale|special|final|current|now|new|sell)",
    re.IGNORECASE,
)


@dataclass(frozen=True, slots=True)
class ShownPrice:
    amount: Decimal
    sign: str
    start: int
    end: int
    meaning: AmountMeaning
    is_marked: bool
    """Its element is called a price."""
    condition: str = ""
    """The words that make it conditional, or why it is illegible."""


def find_prices(flow: TextFlow, locale: Locale, vocabulary: ShopVocabulary) -> list[ShownPrice]:
    """Every number that has a currency sign, a price label or an element called a price."""
    text = flow.text
    signs = dict(match.span() for match in vocabulary.sign.finditer(text))
    sign_ending = {end: start for start, end in signs.items()}
    first_sign = next((text[start:end] for start, end in signs.items()), "")
    marked = _marked_characters(flow)
    currency = cache(lambda sign: locale.currency(sign, vocabulary.currencies))
    prices: list[ShownPrice] = []
    taken = 0
    for number in limited(AMOUNT.finditer(text), MAX_NUMBERS, "numbers"):
        if len(prices) > MAX_AMOUNTS:
            break
        start, end = number.span()
        if start < taken:
            continue
        cents = None
        left = start - (text[start - 1] in _SPACE)
        if sign_ending.get(left, -1) >= taken and text[sign_ending[left] : left] not in _ONLY_AFTER:
            start, sign = sign_ending[left], text[sign_ending[left] : left]
            end += text[end] == "元"
        elif cents := _CENTS_AFTER_SIGN.match(text, end) if number[0].isdecimal() else None:
            end, sign = cents.end(), "€"
        elif after := _sign_after(text, end, signs):
            end, sign = after
        elif (marked[start] or text[left - 1] in ":：价格)）") and _BARE_END.match(text, end):
            sign = ""
        else:
            continue
        meaning = _meaning(flow, start, end, prices[-1] if prices else None, vocabulary)
        is_labelled = meaning not in (AmountMeaning.UNLABELLED, AmountMeaning.OTHER)
        digits = f"{number[0]},{cents[1]}" if cents else _with_unit(number)
        is_price = sign or is_labelled or _is_whole_price_element(flow, start, end)
        amount = parse_amount(digits, currency(sign or first_sign), locale.language) if is_price else None
        if amount and not _CUT_BY_PICTURE.match(text, number.end()):
            prices.append(ShownPrice(amount, sign, start, end, meaning, bool(marked[number.start()])))
        taken = end
    return limited(prices, MAX_AMOUNTS, "amounts")


def _with_unit(number: re.Match[str]) -> str:
    """In "1.5-2万" both numbers are ten thousands, and in "8000-1.2万" only the second."""
    top = _UP_TO_WAN.match(number.string, number.end())
    is_shared = top and re.fullmatch(r"\d+(?:\.\d+)?", number[0]) and Decimal(number[0]) < Decimal(top[1])
    return number[0] + "万" * bool(is_shared)


def label_before(text: str, offset: int, vocabulary: ShopVocabulary) -> AmountMeaning:
    """What the words that end at `offset` announce."""
    return _label_at_end(text[max(0, offset - LABEL_REACH) : offset], vocabulary)


@lru_cache(maxsize=4096)  # the same cards stand on many pages
def _label_at_end(before: str, vocabulary: ShopVocabulary) -> AmountMeaning:
    before = _REMARK.sub("", before)
    before = _SPACED_HAN.sub("", _FILLER.sub("", before)).rpartition("\n")[2]
    if any(words["free"] and words.end() == len(before) for words in vocabulary.shipping.finditer(before)):
        return AmountMeaning.UNLABELLED  # what follows "free shipping" is no shipping cost
    for label in vocabulary.price_label.finditer(before):
        if label.end() == len(before):
            if DENIAL.search(before, 0, label.start()):  # 非会员价
                return AmountMeaning.PRICE
            return vocabulary.meanings.get(label_key(label[0]), AmountMeaning.UNLABELLED)
    return (
        AmountMeaning.PRICE if _HAN_LABEL.search(before) else AmountMeaning.UNLABELLED
    )  # shops put their own name before 价


def is_beside_product(flow: TextFlow, offset: int, anchor: int) -> bool:
    """Whether the text at `offset` stands in a box for delivery, the cart or other products."""
    return any(_is_other_box(element.tag, names_of(element)) for element in flow.around(offset, anchor))


@lru_cache(maxsize=4096)
def _is_other_box(tag: str, names: str) -> bool:
    return tag in ("footer", "nav") or bool(_OTHER_CLASS.search(_STATE_CLASS.sub("", names)))


@lru_cache(maxsize=4096)
def _price_classes(names: str) -> tuple[bool, bool]:
    """Whether the names call a price former, and whether current."""
    return bool(_STRUCK_CLASS.search(names)), bool(_CURRENT_CLASS.search(names))


def _marked_characters(flow: TextFlow) -> bytearray:
    marked = bytearray(len(flow.text))
    for element in (*flow.priced, *flow.pictured):
        start, end = flow.spans[element]
        if end - start < 2 * LABEL_REACH:
            marked[start:end] = b"\1" * (end - start)
    return marked


def _sign_after(text: str, end: int, signs: dict[int, int]) -> tuple[int, str] | None:
    """Where an amount ends with its sign, and the sign. In "99-199元" both numbers have it."""
    between = _UNTIL_SIGN.match(text, end)
    if between is None or (start := between.end()) not in signs:
        return None
    sign, following = text[start : signs[start]], text[signs[start]]
    if sign not in _ONLY_AFTER and (following.isdigit() or (sign in "¥￥$£" and following == " ")):
        return None  # in "iPhone 15 ¥5999" it belongs to the next number
    return end if between[1] else signs[start], sign


def _is_whole_price_element(flow: TextFlow, start: int, end: int) -> bool:
    holders = (each for each in _holders(flow, start) if flow.text_of(each) == flow.text[start:end].strip())
    names = " ".join(map(names_of, holders)).lower()
    is_called_so = "price" in names and not re.search("count|qty|quantity|percent|rate", names)
    return is_called_so or flow.owner(start) in flow.pictured


def _holders(flow: TextFlow, offset: int) -> Iterator[Element]:
    """The small elements around `offset`, from the inside out."""
    owner = flow.owner(offset)
    for element in (owner, *islice(owner.iterancestors(), 4)):
        start, end = flow.spans[element]
        if end - start > 2 * LABEL_REACH:
            return
        yield element


def _meaning(
    flow: TextFlow, start: int, end: int, previous: ShownPrice | None, vocabulary: ShopVocabulary
) -> AmountMeaning:
    text = flow.text
    meaning = label_before(text, start, vocabulary)
    is_line_start = not text[flow.line_at(start)[0] : start].strip(_SPACE + PICTURE)
    if is_line_start and not _is_label_line(text, start, meaning):
        meaning = AmountMeaning.UNLABELLED  # the line above merely ends in such a word
    current = False
    for element in _holders(flow, end - 1):
        if flow.view.is_struck(element):
            return AmountMeaning.LIST
        is_former, is_current = _price_classes(names_of(element))
        if not current and is_former and _holds_one_number(flow, element):
            return AmountMeaning.LIST
        current = current or element.tag == "ins" or is_current
    if previous and start - previous.end < 5 and _RANGE.fullmatch(text, previous.end, start):
        return AmountMeaning.OTHER  # the top of a range, or a rebate
    if _is_called_otherwise(flow, end, meaning, vocabulary) or _is_sum_or_share(text, start, end):
        return AmountMeaning.OTHER
    return AmountMeaning.PRICE if current and meaning is AmountMeaning.UNLABELLED else meaning


def _is_called_otherwise(flow: TextFlow, end: int, meaning: AmountMeaning, vocabulary: ShopVocabulary) -> bool:
    """Whether the words after an amount are about it ("$5 off"), rather than the start of another remark."""
    after = end + (flow.text[end] == " ")
    rest = flow.text[after : after + LABEL_REACH].partition("\n")[0].replace("/ ", "/").rstrip()
    words = vocabulary.after_other_amount.match(rest)
    if not words or rest.startswith("/"):
        return bool(words)
    is_same_phrase = words.end() == len(rest) or flow.spans[flow.owner(after)][0] < end
    return is_same_phrase and meaning not in (AmountMeaning.SALE, AmountMeaning.PRICE)


def _is_label_line(text: str, start: int, meaning: AmountMeaning) -> bool:
    above = text[max(0, start - LABEL_REACH) : start].rstrip(_SPACE + PICTURE).rpartition("\n")[2]
    is_bare = len(above.encode()) <= 10 if meaning is AmountMeaning.OTHER else not re.search(r"\d", above)
    return is_bare or above.endswith((":", "：", "价"))


def _holds_one_number(flow: TextFlow, element: Element) -> bool:
    return len(AMOUNT.findall(flow.text_of(element))) == 1


def _is_sum_or_share(text: str, start: int, end: int) -> bool:
    """A surcharge (+¥50), a rebate (-$5) or an instalment (¥99×12期, 4 x $25)."""
    before, after = text[max(0, start - 6) : start], text[end : end + 8]
    return bool(re.search(r"(?:\+ ?|[\s(]-|\d ?[x×*] ?)\Z", before) or re.match(r" ?起? ?[x×*] ?\d", after))


def picture_places(flow: TextFlow, vocabulary: ShopVocabulary) -> list[int]:
    """Where an image, or an element left for a script to fill, stands in the place of a price."""
    text = flow.text
    places = {start for element in flow.priced if _is_blank(flow, element) for start in flow.spans[element][:1]}
    for picture in re.finditer(PICTURE, text):
        start = picture.start()
        before = text[max(0, start - 3) : start].rstrip()
        has_sign = before[-1:] in vocabulary.currencies and not before[-2:-1].isdigit()  # not the end of "18元"
        is_signed = has_sign or _CUT_AMOUNT.search(text, max(0, start - 8), start + 2)
        is_labelled = before.endswith((":", "：", "价", "格")) and label_before(text, start, vocabulary) in _PRICES
        image = flow.owner(start)
        if (
            is_signed
            or is_labelled
            or _PRICE_FILE.search(image.get("src", "")[:200])
            or _is_called_price(image, vocabulary)
        ):
            places.add(start)
    for label in _BARE_LABEL.finditer(text):
        if label_before(text, label.start() + 1, vocabulary) in _PRICES:
            places.add(label.start() + 1)
    return sorted(places)


def _is_called_price(image: Element, vocabulary: ShopVocabulary) -> bool:
    if vocabulary.meanings.get(label_key(image.get("alt", "")[:LABEL_REACH])) in _PRICES:
        return True
    return any(each is not None and _PRICE_FILE.search(names_of(each)) for each in (image, image.getparent()))


def _is_blank(flow: TextFlow, element: Element) -> bool:
    start, end = flow.spans[element]
    return end - start < 8 and not re.search(r"\w", flow.text[start:end])
