"""A channel's secrets: taken from the environment, and kept out of errors and logs."""

import logging
import os
import re
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from urllib.parse import quote, unquote

from gleanery.errors import GleaneryError
from gleanery.messages import Message
from gleanery.project.watches import Channel
from gleanery.project.yaml_file import VARIABLE

MIN_SECRET_LENGTH = 5  # shorter pieces of an address are words such as `send` and `http`

_TELLTALES = ("apprise", "httpx", "urllib3.connection", "urllib3.connectionpool")  # they log addresses
_warnings: ContextVar[list[str] | None] = ContextVar("warnings", default=None)


class DeliveryError(GleaneryError):
    """A channel did not take a message."""


def resolved(channel: Channel) -> Channel:
    """The channel with the values of its variables. One in the user or password of an address is percent-encoded."""

    def value(found: re.Match[str]) -> str:
        if not (text := os.environ.get(found[1], "").strip()):
            raise DeliveryError(Message("delivery.no_variable", name=found[1]))
        is_login = re.fullmatch(r"\w+://[^/@]*", found.string[: found.start()]) and re.match(
            r"[^/]*@", found.string[found.end() :]
        )
        return quote(text, safe="") if is_login else text

    return channel.model_copy(update={name: VARIABLE.sub(value, getattr(channel, name)) for name in ("url", "secret")})


def scrubbed(text: str, channel: Channel) -> str:
    """Redact every piece of the channel's address and secret from a text."""
    if isinstance(text, Message):
        return text.with_texts(lambda value: scrubbed(value, channel))
    values = [os.environ.get(name, "").strip() for name in VARIABLE.findall(channel.url + channel.secret)]
    wholes = [VARIABLE.sub("/", channel.url), VARIABLE.sub("/", channel.secret), *values]
    pieces = {piece for whole in wholes for piece in (whole, *re.split(r"[/:@?&=]", whole))}
    forms = {form for piece in pieces for form in (piece, unquote(piece), quote(piece, safe=""))}
    for form in sorted(forms, key=len, reverse=True):
        if len(form) >= MIN_SECRET_LENGTH:
            text = text.replace(form, "…")
    return text


@contextmanager
def unlogged() -> Iterator[list[str]]:
    """Keep this thread's HTTP and Apprise records out of the logs, and collect the warnings among them."""
    for name in _TELLTALES:
        logging.getLogger(name).addFilter(_is_loggable)
    token = _warnings.set(warnings := list[str]())
    try:
        yield warnings
    finally:
        _warnings.reset(token)


def _is_loggable(record: logging.LogRecord) -> bool:
    if (warnings := _warnings.get()) is not None and record.levelno >= logging.WARNING:
        warnings.append(record.getMessage())
    return warnings is None
