"""The type that a column's values suggest."""

import re
from collections.abc import Sequence

from gleanery.domain.columns.value_fit import ANY_DAY
from gleanery.domain.values import read_value
from gleanery.project.domain import Attribute, ValueType
from gleanery.text.dates import find_moments
from gleanery.text.measures import has_area_unit
from gleanery.text.missing import is_missing
from gleanery.text.money import Money, parse_money
from gleanery.text.normal import Unreadable, fold
from gleanery.text.numbers import find_quantities
from gleanery.text.words import read_yes_no

MIN_SHARE = 0.9
"""A wrong type sends values to `quality`, while text loses nothing, so a type needs nearly all of them."""

_CODE_LABEL = re.compile(r"(?:[号码]|电话|手机|传真|邮编|\b(?:id|no|number|code|isbn|sku|phone|tel|zip))\W*$")
_CODE = re.compile(r"(?=.*\d)[a-z\d][a-z\d/_.-]*")
_LONG_OR_PADDED = re.compile(r"0\d+|\d{10,}")
_MONEY_LABEL = re.compile(r"价|费|金额|租金|资金|薪|price|cost|fee|salary|rent")
_AREA_LABEL = re.compile(r"面积|㎡|m2|平方?米|公顷|\barea\b")
_UNIT = re.compile(r"(?:[\u3400-\u9fff]{0,2}|平方\w{1,2}|人民币|[^\u3400-\u9fff]{0,8})(?:/.{1,4})?")


def is_code_label(label: str) -> bool:
    return _CODE_LABEL.search(fold(label)) is not None


def suggest_type(label: str, texts: Sequence[str]) -> tuple[ValueType, str]:
    """A type and its unit, which is "" where there is none."""
    shown = [fold(text) for text in texts if not is_missing(text)]
    if not shown:
        return "text", ""
    if is_code_label(label) and any(re.search(r"\d", text) for text in shown):
        return "identifier", ""
    if _nearly_all([not text.isdigit() and read_yes_no(text) is not None for text in shown]):
        return "boolean", ""
    moments = [find_moments(text, ANY_DAY) for text in shown]
    spans = [sum(moment.end - moment.start for moment in found) for found in moments]
    if _nearly_all([span >= len(text) - 2 > 0 for span, text in zip(spans, shown, strict=True)]) and _reads(
        "date", "", shown
    ):
        return "datetime" if any(found and found[0].has_time for found in moments) else "date", ""
    if any(map(_LONG_OR_PADDED.fullmatch, shown)):
        return "identifier", ""
    if _nearly_all(list(map(_is_amount, shown))):
        return _number_type(label, shown)
    return "identifier" if all(map(_CODE.fullmatch, shown)) else "text", ""


def _number_type(label: str, shown: Sequence[str]) -> tuple[ValueType, str]:
    amounts = [money for text in shown if isinstance(money := parse_money(text, label), Money)]
    units = {"/".join(filter(None, (money.currency, money.per))) for money in amounts if money.currency}
    if (units or _MONEY_LABEL.search(fold(label))) and len(units) <= 1 and _reads("money", label, shown):
        return "money", min(units, default="")
    has_unit = any(has_area_unit(quantity) for text in shown for quantity in find_quantities(text))
    if (has_unit or _AREA_LABEL.search(fold(label))) and _reads("area", label, shown):
        return "area", "m2"
    endings = {quantity.after for text in shown for quantity in find_quantities(text)} - {""}
    if len(endings) > 1:  # 3天 and 2周 are not 3 and 2
        return "text", ""
    is_whole = not any("." in text and "万" not in text for text in shown) and _reads("integer", label, shown)
    return "integer" if is_whole else "decimal", min(endings, default="")


def _is_amount(text: str) -> bool:
    found = find_quantities(text)
    if len(found) != 1 or found[0].high is not None or not _UNIT.fullmatch(found[0].after):
        return False
    return re.search(r"\d", text) is not None and re.fullmatch(r"\W*|约|共|rmb|\w+\$", found[0].before) is not None


def _reads(kind: ValueType, label: str, shown: Sequence[str]) -> bool:
    attribute = Attribute(type=kind)
    return _nearly_all([not isinstance(read_value(attribute, text, label, ANY_DAY), Unreadable) for text in shown])


def _nearly_all(answers: Sequence[bool]) -> bool:
    return sum(answers) >= MIN_SHARE * len(answers)
