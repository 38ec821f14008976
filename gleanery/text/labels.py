"""How surely a text is a label, by its words alone."""

import re
from functools import lru_cache

from gleanery.text.normal import simplified

COLONS = (":", "：", "︰", "﹕")

# How surely a text is a label. Only the order of these grades matters, and where the readers' thresholds fall.
CERTAIN, KNOWN, TYPICAL, POSSIBLE, UNLIKELY = 1.0, 0.9, 0.7, 0.4, 0.15
# In columns of a terminal, where a Chinese character takes two. Headers with a note in brackets get this long.
MAX_LABEL_WIDTH = 64
MAX_PLAIN_WIDTH = 32

NOTE = re.compile(r"\s*[(（\[【][^()（）]*[)）\]】]\s*$")
_LETTER = re.compile(r"[^\W\d_]")
_DIGITS = re.compile(r"\d+")
_NOT_HAN = re.compile(r"[^一-鿿]")
_SENTENCE = re.compile(r"[。！；!;@]|[:：].|，.*，|^www\.")
_TYPICAL_END = re.compile(
    r"(?:名称|姓名|[全简职]称|[编序证代型账学文批]号|[代号编]码|邮编|日期|时间|期限|年[份度限月龄代]|[地网住]址|位置|地[点区]|区[域划县]"
    r"|类[型别]|[分种]类|性[质别]|状[态况]|情况|[方形]式|价格?|[数率积额量商者]|电话|传真|邮箱|备注|用途|[等级]级|级别"
    r"|范围|来源|标题|操作|说明|内容|描述|简介|单位|部门|机[关构]|负责人|联系人|作者|品牌|规格|尺寸|颜色|产地|材质|排名|名次|得分|结果"
    r"|所在.{1,2}|省份|城市|学历|专业|职[务位]|项目|详情|[长宽高]度)$"
    r"|(?:^|\s)(?:name|no|number|id|code|date|time|year|type|category|status|price|cost|amount|total|count|quantity"
    r"|qty|size|rate|address|location|city|country|region|phone|email|title|description|notes?|rank|score|model|brand"
    r"|colou?r|weight|height|width|length|author|company|value|actions?|version|age)s?\.?$",
    re.IGNORECASE,
)


def width(text: str) -> int:
    return 2 * len(text) - len(text.encode("ascii", "ignore"))


def clean_label(text: str) -> str:
    return text.rstrip(":：︰﹕ ").lstrip("*·•●■◆▪★ ")


@lru_cache(maxsize=16_384)
def grade_label(text: str) -> tuple[float, str]:
    """The text's grade, from 0 to `CERTAIN`, and its words without a colon or a note in brackets."""
    label = clean_label(text)
    word = NOTE.sub("", label) or label
    if text == "#":
        return TYPICAL, word
    if width(label) > MAX_LABEL_WIDTH or not _LETTER.search(word) or _SENTENCE.search(word):
        return 0, word
    if text.endswith(COLONS):
        return (CERTAIN if width(word) <= MAX_PLAIN_WIDTH + 16 else UNLIKELY), word
    if _TYPICAL_END.search(word if word.isascii() else simplified(_NOT_HAN.sub("", word)[-4:])):
        return (POSSIBLE if _DIGITS.search(word) else TYPICAL), word
    is_long = width(word) > (MAX_PLAIN_WIDTH if word.isascii() else MAX_PLAIN_WIDTH * 0.6)
    return (UNLIKELY if is_long or _DIGITS.search(word) else POSSIBLE), word
