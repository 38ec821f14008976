"""Marking the amounts that not every buyer pays now, by the words around each and by the amounts next to it."""

import re
from collections.abc import Sequence
from dataclasses import replace
from decimal import Decimal
from itertools import islice
from typing import NamedTuple

from gleanery.readers.offers.shown_prices import DENIAL, LABEL_REACH, ShownPrice
from gleanery.readers.offers.text_flow import PICTURE, TextFlow, names_of
from gleanery.readers.offers.vocabulary import PAID_MEANINGS, AmountMeaning, ShopVocabulary
from gleanery.text.normal import collapse, label_key

NEIGHBOURS = 3  # amounts on each side that one is compared with...
NEIGHBOUR_REACH = 150  # ...if they stand within so many characters
MAX_TAX = Decimal("1.28")
INSTALMENTS = range(3, 61)

_BLANK = f" \t\n{PICTURE}"
_PRICE_WORDS = r"(?:专[享属]|特惠?|优惠|到手|预估|低至|[后價价格]|pric(?:e|ing)|discount|offer|from|only|[\W_])*"
_LABEL_REST = re.compile(_PRICE_WORDS, re.IGNORECASE)
_CONNECTOR = re.compile(r"\W*(?:(?:with|for|after|when you|if you)(?: \w+){0,2} |\+ ?[\d,]+ ?)", re.IGNORECASE)
_TAG_START = re.compile(r"\W*[A-Za-z]{0,5}(?<![A-Za-z](?=[A-Za-z]))")  # the PLUS of PLUS会员
_LABEL_END = re.compile(r"(?:[價价]格?|price)[\s:：]*$", re.IGNORECASE)
_PIECES = r"(?:[件个台只套箱]|pcs|pieces|units)"
_QUANTITY_TIER = re.compile(
    rf"\W*?(?:[≥>]=? ?(\d+) ?{_PIECES}?|(\d+) ?(?:\+|or more|{_PIECES}(?:及?以上|起)|[-~–] ?\d+ ?{_PIECES}))[\s:：]*",
    re.I,
)
_WITHOUT_TAX_CLASS = re.compile(r"(?<![a-z])(?:ex(?:cl?|cluding)?|without)[-_]*(?:tax|vat|gst)", re.IGNORECASE)
_PER_MEASURE = re.compile(
    r" ?(?:/|per|每) ?([\d.]* ?(?:k?g|m?l|(?:fl )?oz|ounce|lb|kilo(?:gram)?|litre|liter|count"
    r"|克|斤|千克|公斤|升|毫升))(?![a-z])",
    re.IGNORECASE,
)
_NAMING_TAGS = ("a", "button", "h1", "h2", "h3")


class _Phrase(NamedTuple):
    """An amount's own words: those of its line, up to the amounts on either side."""

    price: ShownPrice
    before: str
    """Or the line above, if the amount begins its own."""
    after: str
    is_label_above: bool
    is_last_on_line: bool


def with_conditions(flow: TextFlow, prices: Sequence[ShownPrice], vocabulary: ShopVocabulary) -> list[ShownPrice]:
    """The same amounts, of which those that come with a condition are marked by their meaning."""
    phrases = [_phrase(flow, prices, index) for index in range(len(prices))]
    phrases = [each._replace(price=_by_words(flow, each, vocabulary)) for each in phrases]
    return [
        _by_neighbours(each, phrases[max(0, index - NEIGHBOURS) : index + NEIGHBOURS + 1], vocabulary)
        for index, each in enumerate(phrases)
    ]


def _phrase(flow: TextFlow, prices: Sequence[ShownPrice], index: int) -> _Phrase:
    price = prices[index]
    low = max(prices[index - 1].end if index else 0, price.start - LABEL_REACH)
    high = prices[index + 1].start if index + 1 < len(prices) else len(flow.text)
    before = flow.text[low : price.start]
    trimmed = before.rstrip(_BLANK)
    is_above = "\n" in before[len(trimmed) :]
    _, line_break, label = trimmed.rpartition("\n")
    after, line_end, _ = flow.text[price.end : min(high, price.end + 2 * LABEL_REACH)].partition("\n")
    label = "" if is_above and not line_break else label  # the end of another amount's line
    return _Phrase(price, label, after[:LABEL_REACH].rstrip(_BLANK), is_above, bool(line_end))


def _by_words(flow: TextFlow, phrase: _Phrase, vocabulary: ShopVocabulary) -> ShownPrice:
    price = phrase.price
    if price.meaning not in PAID_MEANINGS:
        return price
    is_against_market = _is_against_market_price(flow, phrase, vocabulary)
    words = (
        _quantity_tier(flow, phrase)
        or _label(flow, phrase, vocabulary.conditional)
        or _clause(phrase, vocabulary.conditional)
        or _other_time(flow, phrase, vocabulary)
        or (not is_against_market and _label(flow, phrase, vocabulary.member_or_measure))
        or _clause(phrase, vocabulary.member_or_measure)
        or _tag(flow, phrase, vocabulary.member_or_measure)
        or _measure(flow, phrase)
    )
    if words:
        return replace(price, meaning=AmountMeaning.CONDITIONAL, condition=collapse(words))
    is_restricted = (
        _label(flow, phrase, vocabulary.restricted)
        or _label(flow, phrase, vocabulary.member_or_measure)
        or _clause(phrase, vocabulary.restricted)
        or _tag(flow, phrase, vocabulary.restricted)
        or _tag(flow, phrase, vocabulary.conditional)
        or any(_WITHOUT_TAX_CLASS.search(names_of(box)) for box in islice(flow.around(price.end - 1, 0), 3))
    )
    return replace(price, meaning=AmountMeaning.RESTRICTED) if is_restricted else price


def _is_against_market_price(flow: TextFlow, phrase: _Phrase, vocabulary: ShopVocabulary) -> bool:
    """A shop that shows only 市场价 and 会员价 compares itself with other shops, and calls each buyer a member."""
    start = phrase.price.start
    reach = max(0, start - LABEL_REACH), start + LABEL_REACH
    return bool(_LABEL_END.search(phrase.before.replace(" ", "")) and vocabulary.market_price.search(flow.text, *reach))


def _quantity_tier(flow: TextFlow, phrase: _Phrase) -> str:
    """A least quantity above one, before the amount on its line or as all else in its row or box."""
    price = phrase.price
    boxes = (flow.spans[box] for box in islice(flow.around(price.end - 1, 0), 5))
    rests = (flow.text[start : price.start] + flow.text[price.end : end] for start, end in boxes)
    rest = next((text for each in rests if (text := each.strip(_BLANK))), "")
    tier = _QUANTITY_TIER.fullmatch(rest if phrase.is_label_above or not phrase.before else phrase.before)
    return tier[0] if tier and int(tier[1] or tier[2]) > 1 else ""


def _label(flow: TextFlow, phrase: _Phrase, words: re.Pattern[str]) -> str:
    """One of `words` in the amount's label, as in 学生专享价, and not in a product's name, as in 学生书包."""
    for found in words.finditer(phrase.before):
        if _LABEL_REST.fullmatch(phrase.before, found.end()) and not DENIAL.search(phrase.before, 0, found.start()):
            is_announced = _LABEL_END.search(phrase.before) or phrase.before.endswith((":", "："))
            offset = flow.text.rfind(found[0], 0, phrase.price.start)
            if is_announced or not (phrase.is_label_above or _is_name_or_link(flow, offset)):
                return found[0]
    return ""


def _clause(phrase: _Phrase, words: re.Pattern[str]) -> str:
    """One of `words` tied to the amount from behind: "with trade-in", "+ 5000积分"."""
    found = words.search(phrase.after)
    if not found or ("+" in phrase.after[: found.start()] and phrase.after[found.end() :].strip(" )）")):
        return ""  # "+ 30 points earned"
    return found[0] if _CONNECTOR.fullmatch(phrase.after, 0, found.start()) or _CONNECTOR.match(found[0]) else ""


def _tag(flow: TextFlow, phrase: _Phrase, words: re.Pattern[str]) -> str:
    """One of `words` that is all that follows the amount. Before another amount it would be that one's label."""
    found = words.search(phrase.after)
    if not found or not (phrase.is_last_on_line or phrase.after.endswith((")", "）"))):
        return ""
    is_alone = _TAG_START.fullmatch(phrase.after, 0, found.start()) and _LABEL_REST.fullmatch(phrase.after, found.end())
    return found[0] if is_alone and not _is_name_or_link(flow, phrase.price.end + found.start()) else ""


def _measure(flow: TextFlow, phrase: _Phrase) -> str:
    """The measure that the amount is for, as in ¥12.80/斤, unless the heading says that the pack holds just that."""
    found = _PER_MEASURE.match(phrase.after)
    if not found:
        return ""
    size = found[1].replace(" ", "")
    size = size if size[0].isdigit() else f"1{size}"
    names = (flow.text_of(each).replace(" ", "") for each in flow.spans if each.tag == "h1")
    is_whole_pack = any(re.search(rf"(?<![\d.]){re.escape(size)}(?![*×x]\d)", name, re.IGNORECASE) for name in names)
    return "" if is_whole_pack else found[0]


def _is_name_or_link(flow: TextFlow, offset: int) -> bool:
    owner = flow.owner(offset)
    return any(each.tag in _NAMING_TAGS or each in flow.named for each in (owner, *islice(owner.iterancestors(), 1)))


def _other_time(flow: TextFlow, phrase: _Phrase, vocabulary: ShopVocabulary) -> str:
    """Words that say that a promotion has ended or is to come: on its line, or in a small box of its own."""
    price = phrase.price
    if price.meaning not in (AmountMeaning.SALE, AmountMeaning.UNLABELLED):
        return ""
    text = f"{'' if phrase.is_label_above else phrase.before}\n{phrase.after}"
    if price.meaning is AmountMeaning.SALE:
        boxes = (flow.spans[box] for box in islice(flow.around(price.end - 1, 0), 5))
        small = [flow.text[start:end] for start, end in boxes if end - start < 2 * LABEL_REACH]
        text += "".join(each for each in small if len(vocabulary.sign.findall(each)) <= 2)
    found = vocabulary.other_time.search(text)
    return found[0] if found else ""


def _by_neighbours(phrase: _Phrase, around: Sequence[_Phrase], vocabulary: ShopVocabulary) -> ShownPrice:
    """What a dearer amount beside it shows of this one, whatever its words."""
    price = phrase.price
    if price.meaning not in (AmountMeaning.PRICE, AmountMeaning.UNLABELLED):
        return price
    for other in around:
        is_near = abs(other.price.start - price.start) < NEIGHBOUR_REACH
        if is_near and other.price.amount > price.amount and other.price.meaning in PAID_MEANINGS:
            if _is_instalment_of(phrase, other.price):
                return replace(price, meaning=AmountMeaning.OTHER)
            if _is_before_tax(phrase, other, vocabulary):
                return replace(price, meaning=AmountMeaning.RESTRICTED)
            if _is_special_case_of(phrase, other, vocabulary):
                return _under_unknown_label(phrase, vocabulary)
    return price


def _is_instalment_of(phrase: _Phrase, whole: ShownPrice) -> bool:
    """A number on its line, times the amount, makes the other amount."""
    words = f"{'' if phrase.is_label_above else phrase.before} {phrase.after if phrase.is_last_on_line else ''}"
    counts = (int(number) for number in re.findall(r"(?<![\d.,])\d\d?(?![\d.,%])", words))
    return any(count in INSTALMENTS and abs(count * phrase.price.amount / whole.amount - 1) < 0.005 for count in counts)


def _is_before_tax(phrase: _Phrase, other: _Phrase, vocabulary: ShopVocabulary) -> bool:
    """Only the dearer of two amounts says that it includes tax."""
    if other.price.amount > MAX_TAX * phrase.price.amount:
        return False
    is_taxed, is_other_taxed = (vocabulary.with_tax.search(f"{each.before}\n{each.after}") for each in (phrase, other))
    return bool(is_other_taxed) and not is_taxed


def _is_special_case_of(phrase: _Phrase, other: _Phrase, vocabulary: ShopVocabulary) -> bool:
    """Whether this is an unknown "something price", and the other the plain one."""
    if not _LABEL_END.search(phrase.before):
        return False
    is_plain = vocabulary.meanings.get(label_key(other.before)) is AmountMeaning.PRICE
    known = (found for found in vocabulary.price_label.finditer(phrase.before) if len(label_key(found[0])) > 2)
    is_known = label_key(phrase.before) in vocabulary.meanings or any(each[0].lower() != "price" for each in known)
    return is_plain and not is_known


def _under_unknown_label(phrase: _Phrase, vocabulary: ShopVocabulary) -> ShownPrice:
    """The plain price holds if the lower one names a group of buyers or another time. Otherwise either may be paid."""
    if vocabulary.buyer_group.search(_LABEL_END.sub("", phrase.before)):
        return replace(phrase.price, meaning=AmountMeaning.RESTRICTED)
    if time := vocabulary.other_time.search(f"{phrase.before}\n{phrase.after}"):
        return replace(phrase.price, meaning=AmountMeaning.CONDITIONAL, condition=time[0])
    return replace(phrase.price, meaning=AmountMeaning.UNEXPLAINED, condition=collapse(phrase.before).strip(" :："))
