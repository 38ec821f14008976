"""`label：value` pairs in running text."""

import re
from functools import lru_cache
from typing import NamedTuple

from gleanery.text.labels import CERTAIN, MAX_LABEL_WIDTH, NOTE, TYPICAL, clean_label, grade_label
from gleanery.text.normal import has_han

EDGE = "\x01"
"""Stands in a line where one element's text ends and another's begins."""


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
_DIGIT = re.compile("[1-9]")
_CLOSERS = (")", "）", "】", "]")
_OPENER = re.compile(r"[(（【\[]")
# Parts of a label that stand apart from its words: `CPU 型号`, `Wi-Fi 标准`, `支持 NFC`, `Height, cm`.
_AFFIX = re.compile(r"^[A-Z](?:[a-z]-[A-Z][a-z]|[A-Z-]{1,5}) (?=[一-鿿])|(?<=[一-鿿]) [A-Z]{2,6}$|, [a-zа-я]{1,2}$")
_LAST_CLAUSE = re.compile(r"(?<=[,;|] )[A-Z][A-Za-z. -]{1,30}$")


class InlinePair(NamedTuple):
    label: str
    label_at: int
    value_at: int
    value_end: int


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
    pairs = _pairs_by_wording(_DIGIT.sub("0", line))
    if any("0" in pair.label for pair in pairs):
        pairs = inline_pairs(line)
    return tuple([(pair.label, clean_value(line[pair.value_at : pair.value_end])) for pair in pairs])


_pairs_by_wording = lru_cache(maxsize=1_024)(inline_pairs)  # a grid's tooltips differ only in their digits


def clean_value(text: str) -> str:
    """Strip a value's trailing separator, or the bracket that closes around the whole pair."""
    value = text.replace(EDGE, "").strip().rstrip(",，;；|、 ")
    return value[:-1].rstrip() if value.endswith(_CLOSERS) and not _OPENER.search(value) else value


def _label_start(line: str, since: int, colon: int, is_first: bool) -> int | None:
    """Where the label before a colon begins, or None if the colon is part of a value or a sentence."""
    floor = max(since, colon - 2 * MAX_LABEL_WIDTH)
    before = line[floor:colon].rstrip(f" {EDGE}")
    edge = before.rfind(EDGE) + 1
    if is_first and floor == 0:
        bullet = _BULLET.match(before)
        at = bullet.end() if bullet else 0
        whole = before[at:].replace(EDGE, "").strip()
        is_one_word = not edge or (" " not in whole[2:] and len(whole) <= 6) or len(before) - edge < 2
        if is_one_word and _is_inline_label(whole if edge else _AFFIX.sub("", whole)):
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
        if not follows_value and not is_first and grade_label(words[0])[0] >= TYPICAL:  # the value before it is blank
            return floor + words.start()
    return None


@lru_cache(maxsize=4_096)
def _is_inline_label(text: str) -> bool:
    if not text or (text[0].isdigit() and not text.isascii()) or _NOT_IN_LABEL.search(NOTE.sub("", text)):
        return False
    word = NOTE.sub("", text)
    if has_han(word):
        is_spaced_out = all(len(part) == 1 for part in word.split()[:-1])
        is_short = is_spaced_out and len(word.replace(" ", "")) <= 14
    else:
        is_short = word.count(" ") < 5
    return is_short and grade_label(f"{text}:")[0] == CERTAIN
