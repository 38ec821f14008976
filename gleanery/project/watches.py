"""`watches.yaml`: what people want to hear about, and the channels that reach them."""

import re
from datetime import time
from decimal import Decimal
from typing import Annotated, Any, Literal, Self

from pydantic import AfterValidator, BeforeValidator, Field, PlainSerializer, model_validator

from gleanery.messages import Message
from gleanery.project.groups import Groups
from gleanery.project.names import Name
from gleanery.project.site import Timezone
from gleanery.project.yaml_file import VARIABLE, SettingError, Settings, Texts, as_list, suggest
from gleanery.text.query_syntax import QueryError, parse_syntax

ChannelType = Literal["apprise", "wecom", "dingtalk", "feishu"]
Event = Literal["new", "changed", "gone"]
Weekday = Literal["monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday"]

_QUOTED = r'["“][^"”]*["”]'
_LIST_ITEM = re.compile(
    rf"(?:{_QUOTED}|site:[^\s()]+|[^，、,]|(?<![\u3400-\u9fff]),)+"
)  # 1,200 is one value, and 河西,河东 two


def _check_address(url: Any) -> Any:
    """The message never repeats the address, which may hold a secret."""
    if not isinstance(url, str) or not re.match(r"[A-Za-z][\w+.-]*://\S|\$\{", url.strip()):
        raise ValueError(Message("watch_file.bad_address"))
    return _check_variables(url.strip())


def _check_variables(text: Any) -> Any:
    if not isinstance(text, str) or "${" in VARIABLE.sub("", text):
        raise ValueError(Message("watch_file.bad_variable"))
    return text


def _check_keywords(keywords: tuple[str, ...]) -> tuple[str, ...]:
    for index, keyword in enumerate(keywords):
        if not any(map(str.isalnum, keyword)):
            raise SettingError([index], Message("watch_file.empty_keyword"))
        for query in _split((keyword,)):
            try:
                parse_syntax(query)
            except QueryError as error:
                raise SettingError([index], Message("watch_file.bad_keyword", query=query, cause=error.cause)) from None
    return _split(keywords)


def _split(texts: tuple[str, ...]) -> tuple[str, ...]:
    """YAML does not part a list at Chinese commas, but whoever typed them meant it to. Quotation marks keep one."""
    parts = (part for text in texts for part in _LIST_ITEM.findall(text))
    return tuple(part.strip() for part in parts if part.strip())


def _as_typed_list(value: Any) -> Any:
    value = as_list(value)
    if not isinstance(value, list | tuple) or not all(isinstance(text, str) for text in value):
        return value
    return tuple(part[1:-1] if re.fullmatch(_QUOTED, part) else part for part in _split(tuple(value)))


def _quote_separators(values: tuple[str, ...]) -> list[str]:
    """A list as it is saved, so that it reads back the same."""
    return [value if _split((value,)) == (value,) else f"“{value}”" for value in values]


def _as_clock(value: Any) -> Any:
    if not isinstance(value, str):
        return value
    if not (found := re.fullmatch(r"([01]?\d|2[0-3])[:：]([0-5]\d)(?::00)?", value.strip())):
        raise ValueError(Message("watch_file.bad_time", value=value))
    return time(int(found[1]), int(found[2]))


def _as_condition(value: Any) -> Any:
    return {"any_of": value} if isinstance(value, str | list | tuple) else value


def _in_lower_case(value: Any) -> Any:
    return value.lower() if isinstance(value, str) else value


def _without_percent_sign(value: Any) -> Any:
    return value.rstrip("%％ ") if isinstance(value, str) else value


TypedList = Annotated[tuple[str, ...], BeforeValidator(_as_typed_list), PlainSerializer(_quote_separators)]
Keywords = Annotated[Texts, AfterValidator(_check_keywords)]
Percent = Annotated[Decimal, Field(gt=0, lt=100), BeforeValidator(_without_percent_sign)]
Language = Annotated[Literal["en", "zh"], BeforeValidator(_in_lower_case)]


class Channel(Settings):
    url: Annotated[str, BeforeValidator(_check_address)] = Field(repr=False, description="Where messages go.")
    type: ChannelType | None = Field(None, description="Needed only where the address does not show it.")
    secret: Annotated[str, BeforeValidator(_check_variables)] = Field(
        "", repr=False, description="The signing secret of a DingTalk or Feishu robot."
    )
    language: Language = Field("en", description="The language of its alerts.")

    @model_validator(mode="before")
    @classmethod
    def _from_address(cls, value: Any) -> Any:
        return {"url": value} if isinstance(value, str) else value


class NewsFilter(Settings):
    """New, corrected and withdrawn articles that meet every condition given."""

    keywords: Keywords = Field((), description="Any of these, each read as a search.")
    without: Keywords = Field((), description="None of these.")
    topic: TypedList = Field((), description="Any of these topics.")
    story: int | None = Field(None, description="An id in `news.story`.")
    include: Annotated[tuple[Literal["advertisement", "paywalled"], ...], BeforeValidator(_as_typed_list)] = Field(
        (), description="Marked articles, which are left out unless they are named here."
    )


class PriceFilter(Settings):
    """Offers, or products' lowest prices, to which any of the things asked for happens."""

    product: TypedList = Field((), description="Ids in the catalogue.")
    brand: TypedList = Field((), description="Brands in the catalogue.")
    category: TypedList = Field((), description="Categories in the catalogue.")
    lowest: bool = Field(False, description="Follow each product's lowest price, in place of each offer's price.")
    keywords: Keywords = Field((), description="Any of these, in the offer's name, brand, model or code.")
    without: Keywords = Field((), description="None of these.")
    currency: Annotated[str, AfterValidator(str.upper)] | None = Field(None, description="Only offers in this one.")
    below: Decimal | None = Field(None, gt=0, description="The price falls to less than this.")
    drop_percent: Percent | None = Field(None, description="The price falls by this much.")
    drop_amount: Decimal | None = Field(None, gt=0, description="The price falls by this sum.")
    rise_percent: Annotated[Decimal, Field(gt=0), BeforeValidator(_without_percent_sign)] | None = Field(
        None, description="The price rises by this much."
    )
    back_in_stock: bool = False

    @model_validator(mode="after")
    def _check_trigger(self) -> Self:
        if not (self.below or self.drop_percent or self.drop_amount or self.rise_percent or self.back_in_stock):
            raise ValueError(Message("watch_file.no_trigger"))
        return self


class Condition(Settings):
    any_of: TypedList = Field((), description="Values; a text needs only to hold one of them.")
    min: str | None = None
    max: str | None = None


class RecordFilter(Settings):
    entity: str = Field(description="Such as `real_estate.permit`.")
    where: dict[str, Annotated[Condition, BeforeValidator(_as_condition)]] = Field(
        {}, description="Conditions on attributes of the entity or of its ancestors."
    )
    when: Annotated[tuple[Event, ...], BeforeValidator(_as_typed_list)] = Field(("new", "changed"), min_length=1)
    attributes: TypedList = Field((), description="Only changes to these count.")
    events: TypedList = Field((), description="The entity's events, such as `sold`, in place of `when`.")

    @model_validator(mode="after")
    def _check_events(self) -> Self:
        if self.events and self.when != ("new", "changed"):
            raise ValueError(Message("watch_file.events_and_when"))
        return self


class Watch(Settings):
    news: NewsFilter | None = None
    price: PriceFilter | None = None
    record: RecordFilter | None = None
    cities: TypedList = Field((), description="Only these cities.")
    sites: TypedList = Field((), description="Only these sites.")
    groups: Groups = Field((), description="Only the sites of these groups, besides those under `sites`.")
    digest: bool = Field(False, description="One message a day, in place of one at each find.")
    notify: TypedList | None = Field(None, description="Channels; all of them unless given.")

    @property
    def kind(self) -> Literal["news", "price", "record"]:
        return "news" if self.news else "price" if self.price else "record"

    @model_validator(mode="after")
    def _check_kind(self) -> Self:
        if [self.news, self.price, self.record].count(None) != 2:
            raise ValueError(Message("watch_file.one_kind"))
        return self


class MailedReport(Settings):
    notify: TypedList = Field(min_length=1, description="Channels that take files, as e-mail does.")
    day: Annotated[Weekday, BeforeValidator(_in_lower_case)] = "monday"
    language: Language | None = Field(None, description="Each channel's own unless given.")
    cities: TypedList = Field((), description="Only these cities.")
    domains: TypedList = Field((), description="Only these domains.")


class Operations(Settings):
    notify: TypedList | None = Field(None, description="Channels; all of them unless given.")
    stale_after_h: float | None = Field(None, gt=0, description="Age at which data is stale, whatever its schedule.")
    min_free_gb: float = Field(1, ge=0, description="Free space below which the disk is low.")
    mute: TypedList = Field((), description="Kinds of trouble, or names of checks, that raise no alert.")


class Watches(Settings):
    channels: dict[Name, Channel] = {}
    watches: dict[Name, Watch] = {}
    reports: dict[Name, MailedReport] = {}
    operations: Operations = Field(default_factory=Operations)
    digest_at: Annotated[time, BeforeValidator(_as_clock)] = time(8)
    timezone: Timezone = "Asia/Shanghai"

    def reached_by(self, notify: tuple[str, ...] | None) -> tuple[str, ...]:
        """The names of the channels that a `notify` setting stands for."""
        return tuple(dict.fromkeys(self.channels if notify is None else notify))

    @model_validator(mode="after")
    def _check_channels(self) -> Self:
        wishes = {("watches", name, "notify"): watch.notify for name, watch in self.watches.items()}
        wishes |= {("reports", name, "notify"): report.notify for name, report in self.reports.items()}
        for place, notify in [*wishes.items(), (("operations", "notify"), self.operations.notify)]:
            for name in notify or ():
                if name not in self.channels:
                    hint = suggest(name, list(self.channels)) if self.channels else Message("watch_file.add_channel")
                    raise SettingError(place, Message("watch_file.no_channel", name=name, hint=hint))
                if place[0] == "reports" and self.channels[name].url.lower().startswith(("http:", "https:")):
                    raise SettingError(place, Message("watch_file.no_files", name=name))
        return self
