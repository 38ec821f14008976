"""Finding listed words in text, and words that stand for one of a few values: a status, or yes and no."""

import re
from collections.abc import Iterable, Mapping, Sequence

from gleanery.text.normal import fold, has_han, label_key

_YES = frozenset(["是", "有", "支持", "yes", "y", "si", "sì", "sí", "ja", "oui", "true", "1", "√", "✓", "✔"])
_NO = frozenset(["否", "无", "没有", "不是", "不支持", "no", "n", "nein", "non", "false", "0", "none", "×", "✗", "✘"])
_NEGATION = re.compile(r"[不未非无没]|解除|取消|撤销|注销|\b(?:not|no|non|never)\b")
_ANNULMENT = re.compile(r"失效|作废|过期|取消|撤销|注销|退|cancel|expired|lapsed")
_LETTER = re.compile(r"[^\W\d_]")
_REMARK = re.compile(r"[(\[【].*")
_LONGEST_PHRASE = 40


def read_yes_no(text: str) -> bool | None:
    word = _REMARK.sub("", fold(text)).strip(" .。")
    return True if word in _YES else False if word in _NO else None


def read_word(
    text: str,
    values: Mapping[str, Sequence[str]],
    label: str = "",
    is_exact: bool = False,
    qualifiers: Sequence[str] = (),
) -> str | None:
    """The value that a text means. Unless `is_exact`, the word may stand among others that do not negate it.

    With `qualifiers`, only those may stand beside it, so that 待签约 is not read as 签约.
    """
    meanings = {label_key(word) or word: value for value, words in values.items() for word in (*words, value)}
    if (key := label_key(text) or text) in meanings:
        return meanings[key]
    if (question := label_key(label)).startswith("是否") and (answer := read_yes_no(text)) is not None:
        stems = [prefix + question[2:] for prefix in (("", "已") if answer else ("不", "未"))]
        return next((meanings[stem] for stem in stems if stem in meanings), None)
    if is_exact or len(text) > _LONGEST_PHRASE:
        return None
    rest, found = _REMARK.sub("", fold(text)), set()
    for word in sorted(meanings, key=len, reverse=True):
        if len(word) > 1 and word in label_key(rest):
            rest, count = re.subn(rf"(?<![a-z]){' ?'.join(map(re.escape, word))}(?![a-z])", " ", rest)
            if count:
                found.add(meanings[word])
    if len(found) != 1 or _NEGATION.search(rest):
        return None
    if qualifiers and (_LETTER.search(any_of(qualifiers).sub("", rest)) or _ANNULMENT.search(fold(text))):
        return None
    return found.pop()


def any_of(words: Iterable[str]) -> re.Pattern[str]:
    """A pattern for the longest of `words`, in any case. Spelled words match whole, and never inside another."""
    ordered = sorted({word for word in words if word}, key=lambda word: (-len(word), word))
    if not ordered:
        return re.compile("(?!)")
    initials = re.escape("".join(sorted({word[0] for word in ordered})))  # spares trying every word at every place
    return re.compile(f"(?=[{initials}])(?:{'|'.join(map(_bounded, ordered))})", re.IGNORECASE)


def _bounded(word: str) -> str:
    letter = "[a-zà-ÿа-я]"
    first = re.escape(word[0])
    rest = "".join(" ?" * has_han(each) + re.escape(each) for each in word[1:])  # labels are spaced out: 编 号
    before = f"(?<!{letter}.)" if re.match(letter, word[0], re.IGNORECASE) else ""
    after = f"(?!{letter})" if re.match(letter, word[-1], re.IGNORECASE) else ""
    return f"{first}{before}{rest}{after}"
