"""What a label looks like, and `label：value` pairs in running text."""

import re
from functools import lru_cache
from typing import NamedTuple

from gleanery.tables.vocabulary import Vocabulary
from gleanery.text.normal import label_key, simplified

COLONS = (":", "：", "︰", "﹕")
EDGE = "\x01"
"""Stands in a line where one element's text ends and another's begins."""

# How surely a text is a label. Only the order of these grades matters, and where the readers' thresholds fall.
CERTAIN, KNOWN, TYPICAL, POSSIBLE, UNLIKELY = 1.0, 0.9, 0.7, 0.4, 0.15
# In columns of a terminal, where a Chinese character takes two. Headers with a note in brackets get this long.
_MAX_LABEL_WIDTH = 64
_MAX_PLAIN_WIDTH = 32
_LAST_LATIN = "\u024f"

_NOTE = re.compile(r"\s*[(（\[【][^()（）]*[)）\]】]\s*$")
_LETTER = re.compile(r"[^\W\d_]")
_DIGITS = re.compile(r"\d+")
_NAME = re.compile(r"^[^\W\d]{2,}|[^\W\d]{5,}")  # as opposed to a unit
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
_BULLET = re.compile(
    r"^(?:[(（][\d一二三四五六七八九十]{1,2}[)）]|[\s*·•●■◆◎▪★>|(（\[【,，;；、/①-⑳-]|\d{1,2}[、.．)）](?!\d)"
    r"|[一二三四五六七八九十]{1,2}、)+"
)
_COLON = re.compile(r"[：︰﹕]|(?<!\d):(?!//)|:(?![\d/])")
# A label in the middle of a line: spaced-out Chinese, a Chinese word, or capitalised English.
_LAST_WORDS = re.compile(
    r"(?:(?<=[\s,，;；|。、])|^)((?:[一-鿿]\s){1,3}[一-鿿]|[一-鿿][一-鿿A-Za-z/]{1,11}(?:[(（][^()（）]{1,8}[)）])?"
    r"|[A-Z][A-Za-z-]{1,20}(?: [a-z]{1,20}){0,2})$"
)
_NOT_IN_LABEL = re.compile(r"[,，“”\"《》|()（）\[\]]|[说道问答]$")
_CLOSERS = (")", "）", "】", "]")
_OPENER = re.compile(r"[(（【\[]")
_ACRONYM = re.compile(r"[A-Z][A-Z-]{1,5} (?=[一-鿿])")
_LAST_CLAUSE = re.compile(r"(?<=[,;|] )[A-Z][A-Za-z. -]{1,30}$")


class InlinePair(NamedTuple):
    label: str
    label_at: int
    value_at: int
    value_end: int


def width(text: str) -> int:
    return 2 * len(text) - len(text.encode("ascii", "ignore"))


def clean_label(text: str) -> str:
    return text.rstrip(":：︰﹕ ").lstrip("*·•●■◆▪★ ")


def label_score(text: str, vocabulary: Vocabulary) -> float:
    """How surely the text is a label, from 0 to 1, by its words alone."""
    if not text or len(text) > _MAX_LABEL_WIDTH:
        return 0
    score, word = _grade(text)
    return KNOWN if 0 < score < KNOWN and vocabulary.labels and label_key(word) in vocabulary.labels else score


@lru_cache(maxsize=16_384)
def _grade(text: str) -> tuple[float, str]:
    label = clean_label(text)
    word = _NOTE.sub("", label) or label
    if text == "#":
        return TYPICAL, word
    if width(label) > _MAX_LABEL_WIDTH or not _LETTER.search(word) or _SENTENCE.search(word):
        return 0, word
    if text.endswith(COLONS):
        return (CERTAIN if width(word) <= _MAX_PLAIN_WIDTH + 16 else UNLIKELY), word
    if _TYPICAL_END.search(word if word.isascii() else simplified(_NOT_HAN.sub("", word)[-4:])):
        return (POSSIBLE if _DIGITS.search(word) else TYPICAL), word
    is_long = width(word) > (_MAX_PLAIN_WIDTH if word.isascii() else _MAX_PLAIN_WIDTH * 0.6)
    return (UNLIKELY if is_long or _DIGITS.search(word) else POSSIBLE), word


def form_of(text: str) -> str:
    """A value's type pattern: `12.5㎡` and `98㎡` are both `9㎡`, and all words are `a`."""
    if len(text) > _MAX_PLAIN_WIDTH or not _DIGITS.search(text):
        return "a" if text else ""
    form = _DIGITS.sub("9", text).replace("9,", "").replace("9.9", "9").replace(" ", "").removeprefix("-")
    return _NAME.sub("a", form)


def inline_pairs(line: str) -> list[InlinePair]:
    """The pairs in one line of text, which may hold `EDGE` marks."""
    labels: list[tuple[str, int, int]] = []
    since = 0
    for colon in _COLON.finditer(line):
        at = _label_start(line, since, colon.start(), is_first=not labels)
        if at is not None:
            labels.append((clean_label(line[at : colon.start()].replace(EDGE, "").strip()), at, colon.end()))
            since = colon.end()
    ends = [at for _, at, _ in labels[1:]] + [len(line)]
    return [InlinePair(*label, end) for label, end in zip(labels, ends, strict=False)]


def starts_with_pair(line: str) -> bool:
    """Whether nothing but a bullet or a number comes before the line's first label."""
    return any(not _BULLET.sub("", line[: pair.label_at]) for pair in inline_pairs(line)[:1])


def pairs_in(text: str) -> list[tuple[str, str]]:
    """The labels and values in a plain text of any number of lines, such as a tooltip."""
    return [pair for line in text.splitlines() for pair in _pairs_in_line(line)]


@lru_cache(maxsize=4_096)
def _pairs_in_line(line: str) -> tuple[tuple[str, str], ...]:
    line = " ".join(line.split())
    return tuple((pair.label, clean_value(line[pair.value_at : pair.value_end])) for pair in inline_pairs(line))


def clean_value(text: str) -> str:
    """Strip a value's trailing separator, or the bracket that closes around the whole pair."""
    value = text.replace(EDGE, "").strip().rstrip(",，;；|、 ")
    return value[:-1].rstrip() if value.endswith(_CLOSERS) and not _OPENER.search(value) else value


def _label_start(line: str, since: int, colon: int, is_first: bool) -> int | None:
    """Where the label before a colon begins, or None if the colon is part of a value or a sentence."""
    floor = max(since, colon - 2 * _MAX_LABEL_WIDTH)
    before = line[floor:colon].rstrip(f" {EDGE}")
    edge = before.rfind(EDGE) + 1
    if is_first and floor == 0:
        bullet = _BULLET.match(before)
        at = bullet.end() if bullet else 0
        whole = before[at:].replace(EDGE, "").strip()
        is_one_word = not edge or (" " not in whole[2:] and len(whole) <= 6) or len(before) - edge < 2
        acronym = None if edge else _ACRONYM.match(whole)  # as in `CPU 型号`
        if is_one_word and _is_inline_label(whole[acronym.end() :] if acronym else whole):
            return at
    if edge:
        bullet = _BULLET.match(before[edge:])
        at = edge + (bullet.end() if bullet else 0)
        has_value_before = is_first or before[:edge].strip(f" {EDGE}") or line[colon + 1 : colon + 2] in ("", EDGE)
        if has_value_before and _is_inline_label(before[at:].strip()):
            return floor + at
    if words := _LAST_CLAUSE.search(before, edge) or _LAST_WORDS.search(before, edge):
        follows_value = bool(before[: words.start()].strip(f" {EDGE}"))
        if follows_value and (not is_first or not words[0].isascii()):
            return floor + words.start()
        if not follows_value and not is_first and _grade(words[0])[0] >= TYPICAL:  # the value before it is blank
            return floor + words.start()
    return None


@lru_cache(maxsize=4_096)
def _is_inline_label(text: str) -> bool:
    if not text or (text[0].isdigit() and not text.isascii()) or _NOT_IN_LABEL.search(_NOTE.sub("", text)):
        return False
    word = _NOTE.sub("", text)
    if word.isascii() or max(word) <= _LAST_LATIN:
        return word.count(" ") < 5 and _grade(f"{text}:")[0] == CERTAIN
    is_spaced_out = all(len(part) == 1 for part in word.split()[:-1])
    return len(word.replace(" ", "")) <= 14 and (is_spaced_out or " " not in word) and _grade(f"{text}:")[0] == CERTAIN
