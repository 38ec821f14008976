"""How the table reader tells labels from values, with the help of a domain's words."""

import re

from gleanery.tables.vocabulary import TableVocabulary
from gleanery.text.labels import KNOWN, MAX_LABEL_WIDTH, MAX_PLAIN_WIDTH, grade_label
from gleanery.text.normal import label_key

_DIGITS = re.compile(r"\d+")
_NAME = re.compile(r"^[^\W\d]{2,}|[^\W\d]{5,}")  # as opposed to a unit


def label_score(text: str, vocabulary: TableVocabulary) -> float:
    """How surely the text is a label, from 0 to 1, by its words alone."""
    if not text or len(text) > MAX_LABEL_WIDTH:
        return 0
    score, word = grade_label(text)
    return KNOWN if 0 < score < KNOWN and vocabulary.labels and label_key(word) in vocabulary.labels else score


def form_of(text: str) -> str:
    """A value's type pattern: `12.5㎡` and `98㎡` are both `9㎡`, and all words are `a`."""
    if len(text) > MAX_PLAIN_WIDTH or not _DIGITS.search(text):
        return "a" if text else ""
    form = _DIGITS.sub("9", text).replace("9,", "").replace("9.9", "9").replace(" ", "").removeprefix("-")
    return _NAME.sub("a", form)
