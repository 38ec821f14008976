"""Typed access to the fields of a query string or form. An invalid one refuses the request and says why."""

import re
from collections.abc import Collection
from datetime import date, datetime, tzinfo
from decimal import Decimal, InvalidOperation
from typing import Any

from starlette.datastructures import ImmutableMultiDict, UploadFile

from gleanery.portal.request_error import RequestError

MAX_TEXT = 200
MAX_NUMBER = Decimal(10) ** 14  # what the warehouse's decimals hold
MAX_PAGE = 100_000
_SHOWN_CHOICES = 20
_UNESCAPED_PLUS = re.compile(r"(:[\d.]+) (?=\d\d(?::?\d\d)?$)")  # in an address, the + of +08:00 stands for a space


class Fields:
    """A request's fields. A blank one counts as not given."""

    def __init__(self, given: ImmutableMultiDict[str, Any], refuses_repeats: bool = False) -> None:
        self.given, self._refuses_repeats = given, refuses_repeats

    def refuse_unknown(self, known: Collection[str]) -> None:
        for name in self.given:
            if name not in known and self.texts(name):
                raise RequestError(400, "errors.unknown_parameter", name=name[:100], known=", ".join(known))

    def texts(self, name: str, limit: int = MAX_TEXT) -> list[str]:
        texts = [text.replace("\0", "").strip() for text in self.given.getlist(name) if isinstance(text, str)]
        if any(len(text) > limit for text in texts):
            raise RequestError(400, "errors.too_long", name=name, limit=limit)
        return [text for text in texts if text]

    def text(self, name: str, limit: int = MAX_TEXT, *, is_required: bool = False) -> str:
        texts = self.texts(name, limit)
        if is_required and not texts:
            raise RequestError(400, "errors.required", name=name)
        if self._refuses_repeats and len(set(texts)) > 1:
            raise RequestError(400, "errors.repeated", name=name)
        return texts[-1] if texts else ""

    def choice(self, name: str, choices: Collection[str], default: str = "") -> str:
        self.check_choices(name, choices)
        return self.text(name) or default

    def check_choices(self, name: str, choices: Collection[str]) -> None:
        for text in self.texts(name):
            if text not in choices:
                shown = ", ".join(list(choices)[:_SHOWN_CHOICES]) + ", …" * (len(choices) > _SHOWN_CHOICES)
                raise RequestError(400, "errors.choice", name=name, text=text, choices=shown or "—")

    def integer(self, name: str, default: int, low: int, high: int) -> int:
        text = self.text(name)
        if text and not (text.removeprefix("-").isdecimal() and low <= int(text) <= high):
            raise RequestError(400, "errors.integer", name=name, text=text, low=low, high=high)
        return int(text) if text else default

    def page(self) -> int:
        return self.integer("page", 1, 1, MAX_PAGE)

    def number(self, name: str) -> Decimal | None:
        if not (text := self.text(name)):
            return None
        try:
            if (number := Decimal(text)).copy_abs() < MAX_NUMBER:
                return round(number, 4)
        except InvalidOperation:
            pass
        raise RequestError(400, "errors.number", name=name, text=text)

    def day(self, name: str) -> date | None:
        text = self.text(name)
        try:
            return date.fromisoformat(text) if text else None
        except ValueError:
            raise RequestError(400, "errors.day", name=name, text=text) from None

    def instant(self, name: str, zone: tzinfo) -> datetime | None:
        """An ISO 8601 time or day. One without an offset is in `zone`."""
        if not (text := self.text(name)):
            return None
        try:
            at = datetime.fromisoformat(_UNESCAPED_PLUS.sub(r"\1+", text.upper()))
        except ValueError:
            raise RequestError(400, "errors.instant", name=name, text=text) from None
        return at if at.tzinfo else at.replace(tzinfo=zone)

    def upload(self, name: str) -> UploadFile:
        file = self.given.get(name)
        if not isinstance(file, UploadFile) or not file.filename:
            raise RequestError(400, "errors.required", name=name)
        return file
