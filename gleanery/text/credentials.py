"""Masking the credentials in URLs, before they are published, shown or logged.

A parameter with a name such as `access_token` is masked in any URL. One with a name such as `key` often holds a
record's id, so only the values that site files give it are masked. Loading a site file registers those for the whole
process, which lets an error message be masked where no project is at hand.
"""

import re
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import fields, is_dataclass, replace
from functools import lru_cache
from typing import Any, TypeVar
from urllib.parse import quote, unquote

from gleanery.messages import Message

MASK = "***"
MIN_SECRET_LENGTH = 8  # a shorter one could be a page's own text

_NAME = r"[\w.-]{0,40}(?:token|secret|passw(?:or)?d|pwd|(?:api|app|access|secret|private|subscription)[_-]?key)"
_AMBIGUOUS_NAME = re.compile(r"(?:.*[_.-])?(?:key|ak|sk|tk|auth|authorization|sig|sign|signature|ticket|jwt)", re.I)
_RANDOM = re.compile(r"(?=.*\d)(?=.*[A-Za-z])[!-~]{16,}")  # unlike a search word or a serial number
# A value that starts with `$` or `*` is a variable or a mask. None holds a quote or backslash, so JSON stays valid.
_VALUE = r"""[^$*&#\s"'<>\\][^&#\s"'<>\\]*"""
_BEFORE = rf"[?&;]{_NAME}=|%(?:3F|26){_NAME}%3D"
_NAMED = re.compile(rf"({_BEFORE})(?!%24)({_VALUE}?)(?=[:,.)\]]{{0,3}}(?:[&#\s\"'<>\\]|$))", re.I | re.A)
_MAY_BE_NAMED = re.compile("token|secret|passw|pwd|key")  # every record's address is masked, and this is far quicker
_PASSWORD = re.compile(r"""(://[^/?#@:\s"'<>]*:)([^$*/?#\s"'<>\\][^/?#\s"'<>\\]*)(?=@)""")
_PARAMETER = re.compile(rf"[?&;]([\w.-]+)=({_VALUE})")

T = TypeVar("T")
_known: frozenset[str] = frozenset()


def is_credential(name: str, value: str) -> bool:
    """Whether a parameter, field or header of a site file looks like a secret."""
    return bool(re.fullmatch(_NAME, name, re.I) or (_AMBIGUOUS_NAME.fullmatch(name) and _RANDOM.fullmatch(value)))


def credentials_in(text: str) -> Iterator[str]:
    """The secrets in the URLs of a site file's text."""
    yield from (match[2] for pattern in (_NAMED, _PASSWORD) for match in pattern.finditer(text))
    for name, value in _PARAMETER.findall(text):
        if _AMBIGUOUS_NAME.fullmatch(name) and is_credential(name, value := value.rstrip(",]")):
            yield value


def register_credentials(values: Iterable[str]) -> None:
    """From now on, mask these values wherever they occur."""
    global _known
    spellings = {one for value in values for one in (value, unquote(value), quote(unquote(value), safe=""))}
    _known |= {one for one in spellings if len(one) >= MIN_SECRET_LENGTH}


def masked(text: str) -> str:
    """A URL, or a message that may hold some, without credentials."""
    if isinstance(text, Message):
        return text.with_texts(masked)
    text = _without_known(text)
    if "=" in text and _MAY_BE_NAMED.search(text.lower()):
        text = _NAMED.sub(rf"\1{MASK}", text)
    return _PASSWORD.sub(rf"\1{MASK}", text) if "@" in text else text


def masked_value(text: str) -> str:
    """A value from a page. Prose keeps the URLs that it quotes, unless they hold one of our own secrets."""
    return masked(text) if text.startswith(("http", '["http')) else _without_known(text)


def masked_bytes(body: bytes) -> bytes:
    """A saved page in any charset that extends ASCII."""
    return masked(body.decode("latin-1")).encode("latin-1")


def deeply_masked(value: T) -> T:
    """A copy of dataclasses, mappings, lists and tuples, with every text masked."""
    copy: Any = value
    if type(value) in (str, Message):
        copy = masked(copy)
    elif isinstance(value, Mapping):
        copy = {key: deeply_masked(item) for key, item in value.items()}
    elif isinstance(value, list | tuple):
        copy = getattr(value, "_make", type(value))(map(deeply_masked, value))
    elif is_dataclass(value) and not isinstance(value, type):
        copy = replace(
            value, **{one.name: deeply_masked(getattr(value, one.name)) for one in fields(value) if one.init}
        )
    result: T = copy
    return result


def credential_pattern() -> str:
    """For DuckDB, whose patterns cannot look ahead: a credential in a URL, after the text of group 1 or 2."""
    known = f"|(=|/|%3D)(?:{_any_of(_known).pattern})" if _known else "|(\\b\\B)"
    return f"(?i)({_BEFORE}){_VALUE}{known}"


def _without_known(text: str) -> str:
    return _any_of(_known).sub(MASK, text) if _known else text


@lru_cache(maxsize=1)
def _any_of(values: frozenset[str]) -> re.Pattern[str]:
    return re.compile("|".join(map(re.escape, sorted(values, key=lambda value: (-len(value), value)))))
