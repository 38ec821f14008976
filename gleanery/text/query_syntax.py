"""The grammar of search queries: terms, quotation marks, brackets, AND, OR, NOT and `site:`."""

import re
import unicodedata
from collections import deque
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal, TypeAlias

from gleanery.errors import InputError
from gleanery.messages import Message

MAX_QUERY_LENGTH = 200  # a long headline fits
MAX_DEPTH = 8  # of brackets; SQLite's query parser has a small stack

_TOKEN = re.compile(
    r"""(?P<mark>[()|]|-(?=[^\d\s)|-])|(?:AND|OR|NOT|&&?)(?![^\s()|"“「『]))
    |(?i:site):\s*(?P<sites>[^\s()|]*)
    |["“”「『](?P<quoted>[^"“”」』]*)["“”」』]
    |(?P<bare>[^\s()|"“”「『]+)""",
    re.VERBOSE,
)
_SYNONYMS = {"|": "OR", "-": "NOT", "&": "AND", "&&": "AND"}
_CAUSES = {
    "too_long": Message("query.too_long", max_query_length=MAX_QUERY_LENGTH),
    "too_deep": Message("query.too_deep", max_depth=MAX_DEPTH),
    "unclosed": Message("query.unclosed"),
    "unopened": Message("query.unopened"),
    "no_operand": Message("query.no_operand"),
    "no_word": Message("query.no_word"),
    "only_excludes": Message("query.only_excludes"),
    "nested_site": Message("query.nested_site"),
}


class QueryError(InputError):
    """A query that cannot be understood. `code` names the cause, for translation."""

    def __init__(self, code: str) -> None:
        super().__init__("query", _CAUSES[code])
        self.code = code


@dataclass(frozen=True)
class Term:
    text: str
    is_quoted: bool


@dataclass(frozen=True)
class Operation:
    operator: Literal["AND", "OR", "NOT"]
    members: tuple["Expression", ...]
    """NOT has two: what is wanted, and what must not come with it."""


Expression: TypeAlias = Term | Operation


@dataclass(frozen=True)
class ParsedQuery:
    expression: Expression | None
    """None if the query is blank, or only names sites."""
    sites: tuple[str, ...] = ()
    without_sites: tuple[str, ...] = ()


@dataclass(frozen=True)
class _Signed:
    """An index cannot list what lacks a word, so each negation is carried outwards until it meets something wanted."""

    content: Expression | tuple[str, ...]
    """A tuple holds the names of sites."""
    is_negated: bool = False

    def negated(self) -> "_Signed":
        return _Signed(self.content, not self.is_negated)


_Tokens: TypeAlias = deque[str | _Signed]


def parse_syntax(typed: str) -> ParsedQuery:
    """NOT binds tightest, then OR, then AND, which a space also means. Raises `QueryError`."""
    if len(typed) > MAX_QUERY_LENGTH:
        raise QueryError("too_long")
    if not (tokens := _tokens(typed)):
        if typed.strip():
            raise QueryError("no_word")
        return ParsedQuery(None)
    members = _conjunction(tokens, 0)
    if tokens:
        raise QueryError("unopened")
    sites: dict[bool, tuple[str, ...]] = {False: (), True: ()}
    for member in members:
        if isinstance(member.content, tuple):
            sites[member.is_negated] += member.content
    if not (terms := [member for member in members if not isinstance(member.content, tuple)]):
        return ParsedQuery(None, sites[False], sites[True])
    if (whole := _all_of(terms)).is_negated:
        raise QueryError("only_excludes")
    return ParsedQuery(_joined("AND", [whole]), sites[False], sites[True])


def without_site_terms(typed: str) -> str:
    """The query without the `site:` terms that stand outside brackets."""
    return re.sub(r"(?:^|\s)(?:-|NOT\s+)?(?i:site)[:：]\s*[^\s()]+(?!\S)", " ", typed).strip()


def _tokens(typed: str) -> _Tokens:
    tokens: _Tokens = deque()
    for found in _TOKEN.finditer(unicodedata.normalize("NFKC", typed).replace("||", "|")):
        if mark := found["mark"]:
            tokens.append(_SYNONYMS.get(mark, mark))
        elif found["sites"] is not None:
            if not (names := tuple(re.findall(r'[^,、"“”]+', found["sites"]))):
                raise QueryError("nested_site")
            tokens.append(_Signed(names))
        elif any(map(str.isalnum, text := found["quoted"] or found["bare"] or "")):
            tokens.append(_Signed(Term(text, is_quoted=not found["bare"])))
    return tokens


def _conjunction(tokens: _Tokens, depth: int) -> list[_Signed]:
    members = _alternatives(tokens, depth)
    while tokens and tokens[0] != ")":
        if tokens[0] == "AND":
            tokens.popleft()
        members += _alternatives(tokens, depth)
    return members


def _alternatives(tokens: _Tokens, depth: int) -> list[_Signed]:
    """Operands joined by OR, as a list of things that are all required."""
    operands = [_operand(tokens, depth)]
    while tokens and tokens[0] == "OR":
        tokens.popleft()
        operands.append(_operand(tokens, depth))
    if len(operands) == 1:
        return operands[0]
    choices = [_all_of(operand) for operand in operands]
    sites = [each.content for each in choices if isinstance(each.content, tuple) and not each.is_negated]
    if len(sites) == len(choices):
        return [_Signed(tuple(name for names in sites for name in names))]
    if any(choice.is_negated for choice in choices):
        return [_all_of([choice.negated() for choice in choices]).negated()]
    return [_Signed(_joined("OR", choices))]


def _operand(tokens: _Tokens, depth: int) -> list[_Signed]:
    token = tokens.popleft() if tokens else ""
    if isinstance(token, _Signed):
        return [token]
    if token == "NOT":
        return [_all_of(_operand(tokens, depth)).negated()]
    if token != "(":
        raise QueryError("no_operand")
    if depth == MAX_DEPTH:
        raise QueryError("too_deep")
    members = _conjunction(tokens, depth + 1)
    if not tokens:
        raise QueryError("unclosed")
    tokens.popleft()
    return members


def _all_of(members: Sequence[_Signed]) -> _Signed:
    if len(members) == 1:
        return members[0]
    wanted, unwanted = ([each for each in members if each.is_negated is sign] for sign in (False, True))
    if not wanted:
        return _Signed(_joined("OR", unwanted), is_negated=True)
    if not unwanted:
        return _Signed(_joined("AND", wanted))
    return _Signed(Operation("NOT", (_joined("AND", wanted), _joined("OR", unwanted))))


def _joined(operator: Literal["AND", "OR"], members: Sequence[_Signed]) -> Expression:
    expressions = tuple(each.content for each in members if not isinstance(each.content, tuple))
    if len(expressions) < len(members):
        raise QueryError("nested_site")
    return expressions[0] if len(expressions) == 1 else Operation(operator, expressions)
