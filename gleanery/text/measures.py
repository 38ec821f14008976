"""Areas and storeys."""

import re
from dataclasses import replace
from decimal import Decimal

from gleanery.messages import Message
from gleanery.text.normal import Unreadable
from gleanery.text.numbers import (
    HAN_NUMBER,
    SEVERAL_NUMBERS,
    Quantity,
    han_number,
    label_scale,
    main_quantities,
    plain_form,
)

_UNITS_M2 = {
    r"平方公里|平方千米|sq\.? ?km": Decimal(1_000_000),
    r"平方英尺|平方[尺呎]|呎|sq\.? ?f(?:ee)?t|square f(?:ee|oo)t|sf\b": Decimal("0.09290304"),
    r"公顷|ha\b|hectare": Decimal(10_000),
    r"英亩|acre": Decimal("4046.8564224"),
    r"亩": Decimal(10_000) / 15,
    r"坪": Decimal(400) / 121,
    r"㎡|平方米|平方公尺|平米|平方|平(?![均层])|方(?![式向案])|sq\.? ?m|square met": Decimal(1),
}
_AREA_UNIT = re.compile("|".join(f"({words})" for words in _UNITS_M2))
_FACTORS = list(_UNITS_M2.values())
_SQUARED = re.compile(r"(?<![a-z])(km|hm|ft)\^?2(?!\d)")
_SQUARED_WORDS = {"km": "平方公里", "hm": "公顷", "ft": "平方英尺"}
_QUALIFIER = re.compile(r"$|[(起+]|左右|以[上下内]")
_CENTIMETRE_SQUARED = Decimal("0.0001")

_STOREY = rf"(?:\d{{1,3}}|{HAN_NUMBER})"
_FLOOR = re.compile(
    rf"(?:第|地上|floor|level|[fl])?(?P<below>-|负|地下第?[负-]?|b|basement)?(?P<number>{_STOREY})(?:\.0+)?"
    r"(?:st|nd|rd|th)?(?:层|楼|/?f|floor)?"
    rf"(?:(?:[-~至到跃、,/+]|of)+(?:第|共|总|地上|地下|负|[fb])?{_STOREY}[层楼f]?)*"
    r"(?:\(.*\)|,?共\d+层)?"
)
_FLOOR_WORDS = {"首层": 1, "地下室": -1, "basement": -1, "g": 0, "g/f": 0, "ground": 0, "groundfloor": 0}
_BAND = re.compile(r"[高中低顶底]楼?[层区]")

_NO_AREA = Message("values.no_area")
_NO_FLOOR = Message("values.no_floor")


def has_area_unit(quantity: Quantity) -> bool:
    return _AREA_UNIT.match(quantity.after.lstrip("(多余")) is not None


def parse_area(text: str, label: str = "") -> Quantity | Unreadable:
    """An area in square metres. A unit that the text leaves out is taken from its label."""
    found = main_quantities(_spelt_out(text))
    found = [quantity for quantity in found if has_area_unit(quantity)] or found
    if len(found) != 1:
        return Unreadable(text, SEVERAL_NUMBERS if found else _NO_AREA)
    area = found[0]
    unit, scale = _AREA_UNIT.match(area.after.lstrip("(多余")), 1
    if unit is None:
        if not _QUALIFIER.match(area.after):
            return Unreadable(text, Message("values.no_area_unit", unit=area.after))
        unit, scale = _AREA_UNIT.search(_spelt_out(label)), 1 if area.is_scaled else label_scale(label)
    factor = scale * (_FACTORS[unit.lastindex - 1] if unit and unit.lastindex else Decimal(1))
    return replace(area, low=_times(area.low, factor), high=None if area.high is None else _times(area.high, factor))


def parse_floor(text: str) -> int | Unreadable:
    """A storey, negative below ground. A span counts as its first storey: `1-3` is 1 and `-1-3` is -1."""
    words = plain_form(text).replace(" ", "")
    if words in _FLOOR_WORDS:
        return _FLOOR_WORDS[words]
    if match := _FLOOR.fullmatch(words[:60]):
        digits = match["number"]
        number = int(digits) if digits.isdecimal() else han_number(digits)
        if number is not None:
            return -int(number) if match["below"] else int(number)
    return Unreadable(text, Message("values.floor_band") if _BAND.match(words) else _NO_FLOOR)


def _spelt_out(text: str) -> str:
    return _SQUARED.sub(lambda match: _SQUARED_WORDS[match[1]], plain_form(text))


def _times(number: Decimal, factor: Decimal) -> Decimal:
    is_exact = factor == factor.to_integral_value()
    return number * factor if is_exact else (number * factor).quantize(_CENTIMETRE_SQUARED)
