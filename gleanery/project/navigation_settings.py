"""What a site file may say about finding its pages: `links`, `form` and `endpoints`. Ordinary sites need none."""

import json
import re
from collections.abc import Iterator, Mapping
from decimal import Decimal
from functools import lru_cache
from string import Formatter
from typing import Annotated, Any, Literal, Self
from urllib.parse import unquote

from pydantic import AfterValidator, BeforeValidator, Field, JsonValue, model_validator

from gleanery.messages import Message, technical
from gleanery.project.yaml_file import VARIABLE, SettingError, Settings, Texts, suggest


def _lowered(value: Any) -> Any:
    return value.lower() if isinstance(value, str) else value


def _check_template(text: str) -> str:
    try:
        parts = list(Formatter().parse(text))
    except ValueError:
        raise ValueError(Message("site_file.unmatched_brace", text=text)) from None
    if any(key is not None and (spec or not re.fullmatch(r"[\w.-]+", key)) for _, key, spec, _ in parts):
        raise ValueError(Message("site_file.not_a_key", text=text))
    return text


def leaves(value: Any, path: str = "") -> Iterator[tuple[str, Any]]:
    """Each plain value inside objects and arrays, with its path, such as `filter.ids.0`."""
    if isinstance(value, dict | list):
        for key, inner in value.items() if isinstance(value, dict) else enumerate(value):
            yield from leaves(inner, f"{path}.{key}" if path else str(key))
    else:
        yield path, value


def _check_field(value: JsonValue) -> JsonValue:
    for _, leaf in leaves(value):
        _check_template(str(leaf))
    return value


def _check_body(text: str) -> str:
    try:
        json.loads(BODY_KEY.sub("0", text))
    except (ValueError, RecursionError) as error:
        raise ValueError(Message("site_file.bad_body", error=technical(str(error)))) from None
    return text


BODY_KEY = re.compile(r"\{([\w.-]+)\}")
BODY_TOKEN = re.compile(rf'"(?:[^"\\]|\\.)*"|{BODY_KEY.pattern}')
_BRACE = re.compile(r"(\{[\w.-]+\})|[{}]")
Template = Annotated[str, AfterValidator(_check_template)]


class LinkSettings(Settings):
    follow: Texts = Field((), description="Also follow links whose text or address matches; `*` is any text.")
    ignore: Texts = Field((), description="Never follow links whose text or address matches.")

    def follows(self, url: str, text: str) -> bool:
        return _matches(self.follow, url, text)

    def ignores(self, url: str, text: str) -> bool:
        return _matches(self.ignore, url, text)


def _matches(patterns: tuple[str, ...], url: str, text: str) -> bool:
    """A pattern stands for a link's whole text, or for any part of its address."""
    if not patterns:
        return False
    pattern = _compiled(patterns)
    return bool(pattern.fullmatch(text) or pattern.search(unquote(url)))


@lru_cache(maxsize=64)
def _compiled(patterns: tuple[str, ...]) -> re.Pattern[str]:
    either = "|".join(".*".join(map(re.escape, pattern.split("*"))) for pattern in patterns if pattern)
    return re.compile(either or "(?!)", re.IGNORECASE)


class FormSettings(Settings):
    submit: bool = Field(default=True, description="`false` leaves query forms alone.")
    each: Texts = Field(default=(), description="Selects whose options are all tried, in place of the area selector.")
    fields: dict[str, str] = Field(default={}, description="Values to fill in, such as the first date of a range.")


class Paging(Settings):
    field: str | None = Field(
        None, description="What holds the page number, offset or cursor: a field, a path in the body or a key of `url`."
    )
    first: int = Field(1, ge=0, description="Its value on the first page.")
    step: int = Field(1, ge=1, description="Above 1, the field is an offset, and this is the page size expected.")
    cursor: str | None = Field(None, description="Path in the answer, or header, of the field's next value.")
    next: str | None = Field(None, description="Path of the next page's address; the usual names are found.")
    pages: str | None = Field(None, description="Path or header of the number of pages; the usual names are found.")

    @model_validator(mode="after")
    def _check_way(self) -> Self:
        if self.field and self.next:
            raise SettingError(["next"], Message("site_file.with_field"))
        if not self.field and (self.cursor or not self.next):
            raise SettingError(["field"], Message("site_file.no_paging_field"))
        return self

    @property
    def counter(self) -> str | None:
        """The field, if it holds a page number or an offset."""
        return None if self.cursor else self.field


class Endpoint(Settings):
    url: Template = Field(description="Its address, absolute or relative to the start URL.")
    send: Annotated[Literal["get", "post", "json"], BeforeValidator(_lowered)] = Field(
        "get", description="How the fields travel: in the query, as a posted form, or as posted JSON."
    )
    fields: dict[str, Annotated[JsonValue, AfterValidator(_check_field)]] = Field(
        {}, description="Fields to send. They may nest."
    )
    body: Annotated[str, AfterValidator(_check_body)] | None = Field(
        None, description='JSON to post exactly, in place of `fields`. `"{id}"` is sent as text, `{id}` as a number.'
    )
    paging: Paging | None = Field(None, description="How to ask for the next page.")
    for_each: str | None = Field(None, description="Another endpoint; this one is asked once for each of its rows.")
    page: Template | None = Field(
        None, description="The pages that ask it, such as `/house.php?id={id}`. Its keys come from their addresses."
    )
    link: Template | None = Field(None, description="The address of each row's own page, such as `/item/{id}`.")
    rows: str | None = Field(None, description="Path of the records, such as `data.list`; by default every array.")
    total: str | None = Field(None, description="Path or header of the number of records; the usual names are found.")
    labels: dict[str, str] = Field({}, description="A label for each key that says too little: `xmmc: 项目名称`.")
    values: dict[str, dict[str, str]] = Field({}, description="For a key, the word that each of its codes stands for.")
    dates: dict[str, Literal["s", "ms"]] = Field({}, description="Keys that count seconds or milliseconds since 1970.")
    factors: dict[str, Decimal] = Field({}, description="For a key, what to multiply by to get its label's unit.")
    suffixes: dict[str, str] = Field({}, description="For a key, the text that follows its value, such as `万元`.")
    strict: bool = Field(
        default=False, description="Drop keys that have no label, and reject codes that are not under `values`."
    )

    @model_validator(mode="after")
    def _check_sending(self) -> Self:
        if self.body is not None and (self.fields or self.send == "post"):
            raise SettingError(["body"], Message("site_file.json_with_fields"))
        return self

    @property
    def sent_texts(self) -> dict[str, str]:
        """The template of each value in `fields` or `body`, by its path."""
        if self.body is None:
            return {path: str(leaf) for path, leaf in leaves(self.fields)}
        marked = json.loads(
            BODY_TOKEN.sub(lambda found: found[0] if found[0][0] == '"' else f'"{found[0]}"', self.body)
        )
        return {path: _BRACE.sub(lambda found: found[1] or found[0] * 2, str(leaf)) for path, leaf in leaves(marked)}

    @property
    def dollar_names(self) -> list[str]:
        """The name in each `${NAME}`. It is a row's key after a dollar sign if the row has it, and else a variable."""
        return [name for text in (self.url, *self.sent_texts.values()) for name in VARIABLE.findall(text)]


def _check_endpoints(endpoints: Mapping[str, Endpoint]) -> Mapping[str, Endpoint]:
    for name in endpoints:
        chain = [name]
        while (parent := endpoints[chain[-1]].for_each) is not None:
            if parent not in endpoints:
                cause = Message("site_file.no_endpoint", parent=parent, hint=suggest(parent, list(endpoints)))
                raise SettingError([chain[-1], "for_each"], cause)
            if parent in chain:
                raise SettingError([name, "for_each"], Message("site_file.endpoint_circle"))
            chain.append(parent)
    return endpoints


Endpoints = Annotated[dict[str, Endpoint], AfterValidator(_check_endpoints)]
