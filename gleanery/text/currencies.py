"""The signs of currencies, and which currency a sign means on a given page."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from urllib.parse import urlsplit

SIGNS: Mapping[str, Sequence[str]] = {
    "CNY": ("¥", "￥", "元", "圆", "RMB", "人民币", "yuan", "CN¥"),
    "USD": ("$", "＄", "US$", "US $", "美元", "美金", "dollar", "dollars"),
    "EUR": ("€", "欧元", "euro", "euros"),
    "GBP": ("£", "￡", "英镑"),
    "JPY": ("円", "日元", "JP¥", "JP￥", "yen"),
    "HKD": ("HK$", "港币", "港元"),
    "TWD": ("NT$", "NTD", "新台币", "新台幣", "新臺幣元", "台币"),
    "CAD": ("CA$", "C$", "CDN$", "加元"),
    "AUD": ("AU$", "A$", "澳元"),
    "NZD": ("NZ$",),
    "SGD": ("S$", "SG$", "新加坡元"),
    "MOP": ("MOP$", "澳门元"),
    "MXN": ("MX$",),
    "BRL": ("R$",),
    "KRW": ("₩", "원", "韩元"),
    "INR": ("₹", "Rs.", "Rs"),
    "RUB": ("₽", "RUR", "руб.", "руб", "р."),
    "UAH": ("₴", "грн"),
    "PLN": ("zł",),
    "CZK": ("Kč",),
    "HUF": ("Ft",),
    "RON": ("lei",),
    "BGN": ("лв.", "лв"),
    "TRY": ("₺", "TL"),
    "SEK": ("kr.", "kr"),
    "NOK": ("Nkr",),
    "DKK": ("Dkr", "Dkr."),
    "CHF": ("Fr.", "SFr."),
    "ILS": ("₪",),
    "SAR": ("ر.س",),
    "AED": ("د.إ",),
    "THB": ("฿",),
    "VND": ("₫", "đ"),
    "IDR": ("Rp",),
    "MYR": ("RM",),
    "PHP": ("₱",),
    **dict.fromkeys(("ZAR", "KWD", "BHD", "OMR", "JOD"), ()),
}
"""Each currency's signs besides its ISO code."""

# Where these are used a point is a decimal point. Other currencies have a decimal comma, or no fraction.
_POINT_CURRENCIES = frozenset({
    "CNY", "USD", "GBP", "HKD", "TWD", "CAD", "AUD", "NZD", "SGD", "MOP", "MXN", "INR", "CHF", "ILS", "SAR", "AED",
    "THB", "MYR", "PHP", "KWD", "BHD", "OMR", "JOD",
})  # fmt: skip
_POINT_LANGUAGES = frozenset({"", "en", "zh", "ja", "ko", "ar", "he", "th", "hi", "ms"})


@dataclass(frozen=True)
class Locale:
    """What a page gives away about its money: its address, its `lang`, and the currency that it declares."""

    url: str = ""
    language: str = ""
    declared: str | None = None

    def currency(self, sign: str, meanings: Mapping[str, Sequence[str]]) -> str | None:
        """The currency that a sign means here: `$` is Canadian on a page that says so, or under `.ca`."""
        declared = meanings[self.declared][0] if self.declared and self.declared in meanings else self.declared
        codes = meanings.get(sign, ())
        if not codes or declared in codes or (declared and declared not in meanings):
            return declared
        ending = (urlsplit(self.url).hostname or "").rpartition(".")[2]
        region = "jp" if self.language.startswith("ja") else self.language.rpartition("-")[2]
        countries = {ending.upper(), region.upper()}
        return next((code for code in codes if code[:2] in countries), codes[0])


def sign_meanings(more: Mapping[str, Sequence[str]]) -> dict[str, tuple[str, ...]]:
    """Each built-in sign, and each of `more`, with the currencies that it can mean, the likeliest first.

    A sign that ends a longer one, as $ ends HK$, can mean that currency too.
    """
    codes = {sign: code for table in (SIGNS, more) for code, signs in table.items() for sign in (code, *signs)}
    return {
        sign: (code, *(other for longer, other in codes.items() if longer.endswith(sign) and other != code))
        for sign, code in codes.items()
    }


def point_groups_digits(currency: str | None, language: str = "") -> bool:
    """Whether 1.299 is over a thousand, as in €1.299, rather than a little over one, as in £1.299."""
    is_point_language = language.lower().replace("_", "-").partition("-")[0] in _POINT_LANGUAGES
    return not is_point_language or (currency is not None and currency not in _POINT_CURRENCIES)
