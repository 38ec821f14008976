"""Turning a typed search query into a condition on the index's tokens."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from functools import lru_cache
from typing import Literal, TypeAlias

from gleanery.search.tokens import ATOM, FRAGMENT_LENGTH, HAN, folded, fragments, index_text, is_fragment, sequence
from gleanery.text.query_syntax import Expression, QueryError, Term, parse_syntax
from gleanery.text.segments import segment

MIN_SEGMENTED_LENGTH = 4  # a shorter run of characters is a word or a name

_BREAK = re.compile(rf"\|+|(?<=[{HAN}]) *-+|-+ *(?=[{HAN}])|(?<=[{HAN}]) +(?=[{HAN}])")
_PIECE = re.compile(rf"([{HAN}]+)|([^{HAN}]+)")
_HAN = re.compile(f"[{HAN}]")
_PARTICLES = frozenset("的了和与及在是吗呢")


@dataclass(frozen=True)
class Group:
    operator: Literal["AND", "OR", "NOT"]
    members: tuple["Condition", ...]
    """NOT has two: what is wanted, and what must not come with it."""


Condition: TypeAlias = str | Group
"""A text is a phrase: tokens with a space between them."""


@dataclass(frozen=True)
class Query:
    wanted: Condition | None
    """None if no word was typed."""
    words: tuple[str, ...]
    """Folded, for highlighting."""
    length: int
    """Of the terms that are wanted, in characters."""
    sites: tuple[str, ...] = ()
    without_sites: tuple[str, ...] = ()

    def allows_site(self, site: str) -> bool:
        return (not self.sites or site in self.sites) and site not in self.without_sites

    @property
    def expression(self) -> str:
        """The query as an FTS5 expression. Tokens hold no quotation marks, so typed text cannot become syntax."""
        return _expression(self.wanted or "")

    @property
    def title_expression(self) -> str:
        """Finds the entries whose titles hold all that is wanted, as whole words."""
        return f"title : {_expression(_without_fragments(self.wanted or ''))}"


@lru_cache(maxsize=1024)
def parse_query(typed: str) -> Query:
    """Raises `QueryError` for a query that cannot be understood."""
    parsed = parse_syntax(typed)
    wanted_parts: list[str] = []
    words: list[str] = []

    def condition(expression: Expression, is_excluded: bool) -> Condition:
        if isinstance(expression, Term):
            parts = [part for cut in _BREAK.split(folded(expression.text)) if (part := cut.strip(" -"))]
            if not parts:
                raise QueryError("no_word")
            is_exact = expression.is_quoted or is_excluded
            pieces = [[part] if is_exact else _words(part) for part in parts]
            if not is_excluded:
                wanted_parts.extend(parts)
                words.extend(form for own in pieces for word in own for form in _forms(word))
            return _group("AND", (_part(part, own, is_exact) for part, own in zip(parts, pieces, strict=True)))
        if expression.operator == "NOT":
            kept, dropped = expression.members
            return Group("NOT", (condition(kept, is_excluded), condition(dropped, not is_excluded)))
        return _group(expression.operator, [condition(member, is_excluded) for member in expression.members])

    wanted = condition(parsed.expression, is_excluded=False) if parsed.expression else None
    marked, length = tuple(dict.fromkeys([*wanted_parts, *words])), sum(map(len, wanted_parts))
    return Query(wanted, marked, length, parsed.sites, parsed.without_sites)


def matches(typed: str, text: str, site: str | None = None) -> bool:
    """Whether the query would find this text, at this site if one is given. Queries and texts are cached."""
    query = parse_query(typed)
    if site is not None and not query.allows_site(site):
        return False
    return _holds(query.wanted, _tokens(text)) if query.wanted else bool(query.sites or query.without_sites)


@lru_cache(maxsize=16)
def _tokens(text: str) -> str:
    return f" {index_text(text)} "


def _holds(condition: Condition, tokens: str) -> bool:
    if isinstance(condition, str):
        return f" {condition} " in tokens
    if condition.operator == "NOT":
        return _holds(condition.members[0], tokens) and not _holds(condition.members[1], tokens)
    return (all if condition.operator == "AND" else any)(_holds(member, tokens) for member in condition.members)


def _expression(condition: Condition) -> str:
    if isinstance(condition, str):
        return f'"{condition}"'
    return f"({f' {condition.operator} '.join(map(_expression, condition.members))})"


def _without_fragments(condition: Condition) -> Condition:
    if isinstance(condition, str):
        return condition
    if condition.operator == "NOT":
        return _without_fragments(condition.members[0])
    whole = (member for member in condition.members if not (isinstance(member, str) and is_fragment(member)))
    return _group(condition.operator, map(_without_fragments, whole))


def _group(operator: Literal["AND", "OR"], members: Iterable[Condition]) -> Condition:
    distinct = tuple(dict.fromkeys(members))
    return distinct[0] if len(distinct) == 1 else Group(operator, distinct)


def _part(part: str, words: list[str], is_exact: bool) -> Condition:
    """A condition that matches all of a query part's words anywhere, and ranks the whole phrase higher."""
    if len(words) < 2:
        return _word(part, is_exact)
    return _group("OR", [_phrase(part), _group("AND", (_word(word, is_exact) for word in words))])


def _word(word: str, is_exact: bool) -> Condition:
    if _HAN.search(word):
        return _phrase(word)
    spelled = "".join(ATOM.findall(word))
    phrases = [_phrase(word), *([] if spelled.isdigit() else [spelled])]
    if not is_exact:
        phrases += _forms(word)[1:]
        if len(spelled) >= FRAGMENT_LENGTH:
            phrases.append(" ".join(fragments(spelled)))
    return _group("OR", phrases)


def _phrase(text: str) -> str:
    return " ".join(sequence(text)) or text


def _forms(word: str) -> list[str]:
    """A word, then its English singular or plural."""
    if not (word.isascii() and word.isalpha()) or len(word) < 3 or word == "news":
        return [word]
    if word.endswith("ies"):
        return [word, word[:-3] + "y", word[:-1]]
    if word.endswith(("ses", "xes", "ches", "shes")):
        return [word, word[:-2], word[:-1]]
    if word.endswith(("ss", "us", "x", "ch", "sh")):
        return [word, word + "es"]
    if word.endswith("s"):
        return [word, word[:-1]] if len(word) > 3 else [word]
    if word == "new":
        return [word]
    return [word, word[:-1] + "ies" if word[-1] == "y" and word[-2] not in "aeiou" else word + "s"]


def _words(part: str) -> list[str]:
    """Words that are worth finding alone: a number keeps its measure word, and a lone character its neighbour."""
    words: list[str] = []
    is_open = False
    for han, other in _PIECE.findall(part):
        is_long = len(han) + is_open >= MIN_SEGMENTED_LENGTH
        cut = segment(han) if is_long else [han or other]
        cut = cut if "".join(cut) == (han or other) else [han]
        is_after_particle = False
        for word in cut:
            if word in _PARTICLES and words and not is_open and len(cut) > 1:
                is_after_particle = True
                continue
            if words and (is_open or (han and len(word) == 1 and not is_after_particle)):
                words[-1] += word
            else:
                words.append(word)
            is_open, is_after_particle = len(words[-1]) == 1 or words[-1].isdigit(), False
    return words
