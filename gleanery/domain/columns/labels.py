"""Comparing labels: exact synonyms, and synonyms with a qualifier added."""

import re
from collections.abc import Iterable
from functools import lru_cache

from gleanery.text.normal import fold, has_han, label_key

UNWANTED = frozenset(
    {"序号", "序", "行号", "操作", "查看", "详情", "详细", "查看详情", "详细信息", "选择", "全选", "更多"}
    | {"no", "sn", "action", "actions", "view", "details", "more", "select"}
)
"""Row numbers and buttons."""

_REMARK = re.compile(r"[(\[【〔][^()\[\]【】〔〕]*[)\]】〕]")
_UNIT = re.compile(r"[ /,]*(?:[万亿]?元(?<!单元)(?:/\S+)?|万?(?:平方米|平米|m2))$|/[套户层年亩万%]$")
_CONTRAST = re.compile(
    r"[不非未无原旧]|最[高低大小]|平均|上[次期月年]|累计|剩余|其[中他它]"
    r"|\b(?:not?|non|max\w*|min\w*|average|previous|old|other|per|without)\b"
)
_EMPTY_ENDING = re.compile(r"(?:信息|情况|名称|全称|号码|编号|说明|描述| name| number| info\w*| details?)$")


@lru_cache(4096)
def bare_label(label: str) -> str:
    """A label without the unit or remark that it carries."""
    return _UNIT.sub("", _REMARK.sub("", fold(label)).strip(" :*")).strip()


def spellings(label: str, contrasts: Iterable[str]) -> list[str]:
    """The keys under which a label may be known, the most literal first."""
    remarks = [remark for remark in _REMARK.findall(fold(label)) if not _UNIT.search(remark[1:-1])]
    if any(_contrasts(remark, contrasts) for remark in remarks):
        return [label_key(label)]
    parts = [label_key(bare_label(part)) for part in label.split(" / ")]
    return list(dict.fromkeys(filter(None, [label_key(label), "".join(parts), "".join(reversed(parts))])))


def extends(label: str, known: str, contrasts: Iterable[str]) -> bool:
    """Whether a label is a known one with a harmless qualifier: 申报总价 is a 总价, but 最高总价 is not.

    In Chinese and in English the last word of a label says what it is, so that one must stay.
    """
    bare, known = " ".join(map(bare_label, label.split(" / "))), fold(known)
    if has_han(known):
        bare = bare.replace(" ", "")
    for text in (bare, _EMPTY_ENDING.sub("", bare)):
        if text.endswith(known):
            qualifier = text.removesuffix(known)
            is_whole_word = has_han(known) or qualifier[-1:] in ("", " ")
            is_short = " / " in label or len(qualifier.strip()) <= len(known) * (2 if len(known) > 2 else 1)
            return (
                is_whole_word
                and is_short
                and not _contrasts(qualifier + "".join(_REMARK.findall(fold(label))), contrasts)
            )
    return False


def is_contrasted(label: str, known: str, contrasts: Iterable[str]) -> bool:
    """Whether only one of two similar labels has a word that changes the meaning."""
    found = [
        {*_CONTRAST.findall(text), *(word for word in contrasts if fold(word) in text), *re.findall(r"\d+", text)}
        for text in (_UNIT.sub("", fold(label).rstrip(")")), fold(known))
    ]
    return found[0] != found[1]


def shares_word(label: str, known: str, contrasts: Iterable[str]) -> bool:
    """Whether two labels share a word. Two Chinese characters in a row count as one."""
    words = re.findall(r"(?=([\u3400-\u9fff]{2}|\b[a-z]{4,}))", known.lower())
    return any(word in bare_label(label) for word in words) and not is_contrasted(label, known, contrasts)


def _contrasts(words: str, contrasts: Iterable[str]) -> bool:
    return bool(_CONTRAST.search(words)) or any(fold(word) in words for word in contrasts)
