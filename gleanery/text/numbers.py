"""Numbers as people write them: grouped, in Chinese, scaled by 万, or as a range."""

import re
import unicodedata
from dataclasses import dataclass
from decimal import Decimal

from gleanery.messages import Message
from gleanery.text.normal import Unreadable, collapse, simplified

SEVERAL_NUMBERS = Message("values.several_numbers")
_NO_NUMBER = Message("values.no_number")
_IS_CODE = Message("values.is_code")

MAX_TEXT_LENGTH = 200
MAX_DIGITS = 18  # what a database's integer and decimal columns hold

SCALES = {"百": 100, "千": 10**3, "k": 10**3, "万": 10**4, "w": 10**4, "十万": 10**5, "百万": 10**6, "千万": 10**7}
SCALES |= {"亿": 10**8, "万亿": 10**12, "thousand": 10**3, "million": 10**6, "billion": 10**9, "bn": 10**9}
HAN_NUMBER = (
    r"[零〇一二两三四五六七八九十壹贰叁肆伍陆柒捌玖拾][零〇一二两三四五六七八九十百千万亿点壹贰叁肆伍陆柒捌玖拾佰仟]*"
)

# Spaces group digits only where nothing else follows: `¥299 500人付款` holds two numbers.
_SPACED = r"(?<!¥)[1-9]\d{0,2}(?:[ ']\d{3})+(?:[.,]\d+)?(?= ?(?:$|[€₽元㎡]))"
_DIGITS = rf"{_SPACED}|\d+(?:[.,]\d+)*|(?<![\w.])\.\d+"
_SCALE = r"万亿|[十百千]?万|[百千亿](?![克米瓦帕卡])|(?:[kw]|thousand|million|billion|bn)(?![a-z])"
_UNIT_IN_RANGE = r"[^\d\s()~至到-]{0,5}"
_QUANTITY = re.compile(
    rf"(?P<sign>(?<![\w)-])-|(?<=[第为])-|负)?(?P<low>{_DIGITS})"
    rf"(?: ?(?P<low_scale>{_SCALE})(?P<rest>\d{{1,4}}千?(?![\d.]))?)?"
    rf"(?:{_UNIT_IN_RANGE} ?(?:-{{1,2}}|~|至|到|to) ?[¥$€£]?(?P<high>{_DIGITS})(?: ?(?P<high_scale>{_SCALE}))?)?"
)
_GROUPED = {
    ",": re.compile(r"(?:[1-9]\d{0,2}(?:,\d{2,3})*,\d{3}|\d+)(?:\.\d+)?|\.\d+"),
    ".": re.compile(r"[1-9]\d{0,2}(?:\.\d{3})+(?:,\d+)?|\d+,\d{1,2}"),
}
_SQUARE_METRE = re.compile(r"(?<![a-z])m ?\^?2(?!\d)")
_DASHES = str.maketrans("−–—―‐‑〜", "------~")
_EXPONENT = re.compile(r"-?\d(?:\.\d+)?e[+-]\d\d?")
_REMARK = re.compile(r"\([^()]*\)")
_HAN_ALONE = re.compile(rf"(?P<before>[约共第负]?)(?P<number>{HAN_NUMBER})(?P<after>\D{{0,4}})")


@dataclass(frozen=True, slots=True)
class Quantity:
    """A number or a range, with the words on each side of it."""

    low: Decimal
    high: Decimal | None = None
    is_scaled: bool = False
    """Written with 万 or the like, so that a header's scale does not apply."""
    before: str = ""
    after: str = ""


def plain_form(text: str) -> str:
    """Text in which quantities are looked for: narrow, lower-case, and with `m2` as ㎡, which holds no digit."""
    text = unicodedata.normalize("NFKC", text.replace("²", "^2"))
    return _SQUARE_METRE.sub("㎡", simplified(collapse(text)).lower().translate(_DASHES))


def parse_number(text: str) -> Decimal | None:
    """A text that is one number and nothing else."""
    match find_quantities(text):
        case [Quantity(low, None, _, "" | "+", "")]:
            return low
    return None


def parse_quantity(text: str) -> Quantity | Unreadable:
    """The one number or range in a text, whatever remarks in brackets may hold."""
    found = main_quantities(text)
    if len(found) != 1:
        return Unreadable(text, SEVERAL_NUMBERS if found else _NO_NUMBER)
    if re.search(r"[a-z]$", found[0].before) and not re.search(r"[A-Za-z]\W+\d", text):
        return Unreadable(text, _IS_CODE)
    return found[0]


def main_quantities(text: str) -> list[Quantity]:
    """The quantities outside brackets, or else those inside."""
    found = find_quantities(text)
    if len(found) > 1 and (outside := find_quantities(_REMARK.sub(" ", plain_form(text)))):
        return outside
    return found


def find_quantities(text: str) -> list[Quantity]:
    """Every quantity in order; none if a number is malformed, as `1.2.3` is."""
    if len(text) > MAX_TEXT_LENGTH:
        return []
    text = plain_form(text)
    if _EXPONENT.fullmatch(text):
        text = f"{Decimal(text):f}"
    matches = list(_QUANTITY.finditer(text))
    if not matches:
        return _han_quantities(text)
    starts = [0, *(match.end() for match in matches)]
    ends = [*(match.start() for match in matches), len(text)]
    gaps = [text[start:end].strip() for start, end in zip(starts, ends, strict=True)]
    try:
        return [_quantity(match, gaps[index], gaps[index + 1]) for index, match in enumerate(matches)]
    except ValueError:
        return []


def han_number(text: str) -> Decimal | None:
    """A number in Chinese characters, such as 三十二, or digit by digit, such as 二〇二四."""
    import cn2an

    try:
        return Decimal(str(cn2an.cn2an(text.replace("〇", "零"), "smart")))
    except (ValueError, KeyError, IndexError):
        return None


def label_scale(label: str) -> int:
    """The factor that a header such as 总价(万元) gives its column."""
    match = re.search(
        r"(万亿|[十百千]?万|[千亿])(?=元|美元|港|平|㎡|方|[)/]|$)|\b(thousand|million|billion)s?\b", plain_form(label)
    )
    return SCALES[match[1] or match[2]] if match else 1


def _han_quantities(text: str) -> list[Quantity]:
    match = _HAN_ALONE.fullmatch(text)
    if match is None or (number := han_number(match["number"])) is None or number.adjusted() >= MAX_DIGITS:
        return []
    is_scaled = match["number"][-1] in "万亿"
    return [Quantity(-number if match["before"] == "负" else number, None, is_scaled, "", match["after"])]


def _quantity(match: re.Match[str], before: str, after: str) -> Quantity:
    low = _decimal(match["low"]) * (-1 if match["sign"] else 1)
    high = _decimal(match["high"]) * SCALES.get(match["high_scale"], 1) if match["high"] else None
    scale = SCALES.get(match["low_scale"], 1)
    if high is not None and not match["low_scale"] and low * SCALES.get(match["high_scale"], 1) <= high:
        scale = SCALES.get(match["high_scale"], 1)  # 80-120万, but not 8000-1.2万
    low *= scale
    if rest := match["rest"]:  # 1万2, 1万2千 and 1万2000 are one amount
        low += int(rest[:-1]) * 1000 if rest[-1] == "千" else int(rest) * (scale // 10 if len(rest) == 1 else 1)
    if max(abs(low), high or low).adjusted() >= MAX_DIGITS:
        raise ValueError(match[0])
    return Quantity(low, high, bool(match["low_scale"] or match["high_scale"]), before, after)


def _decimal(digits: str) -> Decimal:
    """A point is a decimal point unless it repeats or a decimal comma follows: 1.234 is a little over one."""
    digits = digits.replace(" ", "").replace("'", "")
    if _GROUPED[","].fullmatch(digits):
        return Decimal(digits.replace(",", ""))
    if _GROUPED["."].fullmatch(digits):
        return Decimal(digits.replace(".", "").replace(",", "."))
    raise ValueError(digits)
