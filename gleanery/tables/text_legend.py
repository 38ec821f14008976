"""Legends that are written out, such as `★已售 ☆可售` or `绿色表示可售`, and so show no swatch."""

import colorsys
import re
from collections.abc import Callable, Iterable

SIGNS = "■□●○◆◇★☆▲△▼▽◎※√×"

# Each name with the hue, in degrees, below which a colour goes by it.
_HUES = (("红", 16), ("橙", 44), ("黄", 72), ("绿", 166), ("蓝", 258), ("紫", 316), ("粉", 346), ("红", 361))
_SIGN_FIRST = re.compile(rf"([{SIGNS}])[\s:：=—-]*(?:表示|代表|为)?([^\W\d_]+)")
_COLOUR_FIRST = re.compile(
    r"([红橙黄绿蓝紫粉灰白黑])色(?:背景|底色|字体|区域|部分)?[\s:：=—-]*(?:表示|代表|为|是)?([^\W\d_]+)"
)
_COLOUR_LAST = re.compile(r"([^\W\d_]+?)(?:为|\s?[(（:：])([红橙黄绿蓝紫粉灰白黑])色")
_ANY = re.compile(rf"[{SIGNS}色]")


def worded_legend(texts: Iterable[str], is_status: Callable[[str], bool]) -> dict[tuple[str, str], str]:
    """The status for each (`sign`, ★) or (`hue`, 绿). Empty unless the texts explain at least two."""
    meanings: dict[tuple[str, str], set[str]] = {}
    for text in (text for text in texts if 2 < len(text) < 200 and _ANY.search(text)):
        colours = _COLOUR_FIRST.findall(text)
        colours = max(colours, [(hue, word) for word, hue in _COLOUR_LAST.findall(text)], key=len)
        for kind, entries in (("sign", _SIGN_FIRST.findall(text)), ("hue", colours)):
            for mark, phrase in entries:
                if word := next(filter(is_status, (phrase, phrase[:-2])), ""):  # 可售房屋
                    meanings.setdefault((kind, mark), set()).add(word)
    words = {mark: min(meant) for mark, meant in meanings.items() if len(meant) == 1}
    return words if len(set(words.values())) > 1 else {}


def hue_of(colour: str) -> str:
    """The name of the colour `#rrggbb`."""
    if not re.fullmatch(r"#[0-9a-f]{6}", colour):
        return ""
    hue, saturation, value = colorsys.rgb_to_hsv(*(part / 255 for part in bytes.fromhex(colour[1:])))
    if value < 0.2 or saturation < 0.1:
        return "黑" if value < 0.2 else "白" if value > 0.95 else "灰"
    return next(name for name, below in _HUES if hue * 360 < below)
