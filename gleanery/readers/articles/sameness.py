"""Comparing two articles' texts, clause by clause."""

import re
from difflib import SequenceMatcher

from gleanery.text.normal import fold

MAX_CREDIT_SHARE = 0.1  # of a text: more than this at its start or end is no dateline or credit
MIN_REVISED_SHARE = 0.3  # of the shorter text's clauses; unrelated articles share next to none
MAX_CLAUSES = 2000  # comparing takes quadratic time at worst

_CLAUSE_END = re.compile(r"[。!?;,\n()【】\[\]]|[.:](?!\d)")
_SPACING = re.compile(r"[^\w.:]+")


def is_same_article(first: str, second: str) -> bool:
    """Whether two pages show one text. Either may add clauses, but one changed name or number makes another article."""
    ours, theirs = _clauses(first), _clauses(second)
    most = MAX_CREDIT_SHARE * min(len(first), len(second))
    changes = SequenceMatcher(None, ours, theirs, autojunk=False).get_opcodes()
    for place, (change, start, end, other_start, other_end) in enumerate(changes):
        if change == "replace":
            old, new = "".join(ours[start:end]), "".join(theirs[other_start:other_end])
            if place not in (0, len(changes) - 1) or min(len(old), len(new)) > most or _are_variants(old, new):
                return False
    return _shared(ours, theirs) > 0.5 or ours == theirs


def is_revision(first: str, second: str) -> bool:
    return _shared(_clauses(first), _clauses(second)) >= MIN_REVISED_SHARE


def _are_variants(old: str, new: str) -> bool:
    """Two fillings of one form, such as two offices' signatures, as against two templates' last lines."""
    has_numbers = any(map(str.isdigit, old)) and any(map(str.isdigit, new))
    return has_numbers or SequenceMatcher(None, old, new).quick_ratio() >= 0.5


def _shared(ours: list[str], theirs: list[str]) -> float:
    return len({*ours} & {*theirs}) / (min(len({*ours}), len({*theirs})) or 1)


def _clauses(text: str) -> list[str]:
    clauses = (_SPACING.sub("", clause) for line in text.splitlines() for clause in _CLAUSE_END.split(fold(line)))
    return [clause for clause in clauses if clause][:MAX_CLAUSES]
