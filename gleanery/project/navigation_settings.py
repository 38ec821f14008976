"""What a site file may say about finding its pages: `links`, `form` and `endpoints`. Ordinary sites need none."""

import re
from collections.abc import Mapping
from decimal import Decimal
from functools import lru_cache
from string import Formatter
from typing import Annotated, Any, Literal
from urllib.parse import unquote

from pydantic import AfterValidator, BeforeValidator, Field

from gleanery.project.yaml_file import SettingError, Settings, Texts, suggest


def _lowered(value: Any) -> Any:
    return value.lower() if isinstance(value, str) else value


def as_format_string(template: str) -> str:
    """An endpoint's text with each `${NAME}` kept from being read as a key. `$${key}` is a dollar sign and a key."""
    return re.sub(r"\$(\$?)\{(\w+)\}", lambda match: match[0][1:] if match[1] else "${{" + match[2] + "}}", template)


def _check_template(text: str) -> str:
    try:
        parts = list(Formatter().parse(text))
    except ValueError:
        raise ValueError(f"{text!r} has an unmatched brace. Write a key as {{id}}, and a plain brace twice.") from None
    if any(key is not None and (spec or not re.fullmatch(r"[\w.-]+", key)) for _, key, spec, _ in parts):
        raise ValueError(f"{text!r} has something other than a key between braces. Write a plain brace twice.")
    return text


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
    field: str = Field(description="The field that holds the page number or the offset.")
    first: int = Field(1, ge=0, description="Its value on the first page.")
    step: int = Field(1, ge=1, description="What each page adds to it: the page size, for an offset.")


class Endpoint(Settings):
    url: Template = Field(description="Its address, absolute or relative to the start URL.")
    send: Annotated[Literal["get", "post", "json"], BeforeValidator(_lowered)] = Field(
        "get", description="How the fields travel: in the query, as a posted form, or as posted JSON."
    )
    fields: dict[str, Template] = Field({}, description="Fields to send.")
    paging: Paging | None = Field(None, description="How to ask for the next page.")
    for_each: str | None = Field(None, description="Another endpoint; this one is asked once for each of its rows.")
    page: Template | None = Field(
        None, description="The pages that ask it, such as `/house.php?id={id}`. Its keys come from their addresses."
    )
    link: Template | None = Field(None, description="The address of each row's own page, such as `/item/{id}`.")
    rows: str | None = Field(None, description="Path of the records, such as `data.list`; by default every array.")
    total: str | None = Field(None, description="Path of the number of records; the usual names are found.")
    labels: dict[str, str] = Field({}, description="A label for each key that says too little: `xmmc: 项目名称`.")
    values: dict[str, dict[str, str]] = Field({}, description="For a key, the word that each of its codes stands for.")
    dates: dict[str, Literal["s", "ms"]] = Field({}, description="Keys that count seconds or milliseconds since 1970.")
    factors: dict[str, Decimal] = Field({}, description="For a key, what to multiply by to get its label's unit.")
    strict: bool = Field(
        default=False, description="Drop keys that have no label, and reject codes that are not under `values`."
    )


def _check_endpoints(endpoints: Mapping[str, Endpoint]) -> Mapping[str, Endpoint]:
    for name in endpoints:
        chain = [name]
        while (parent := endpoints[chain[-1]].for_each) is not None:
            if parent not in endpoints:
                cause = f"there is no endpoint `{parent}`. {suggest(parent, list(endpoints))}"
                raise SettingError([chain[-1], "for_each"], cause)
            if parent in chain:
                raise SettingError([name, "for_each"], "goes round in a circle. One endpoint must have no `for_each`.")
            chain.append(parent)
    return endpoints


Endpoints = Annotated[dict[str, Endpoint], AfterValidator(_check_endpoints)]
