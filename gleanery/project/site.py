"""A site file: where a site starts, and the little that cannot be found out by looking at it."""

import re
from datetime import UTC, datetime
from typing import Annotated, Literal, Self
from urllib.parse import urlsplit
from zoneinfo import ZoneInfo

from cronsim import CronSim, CronSimError
from pydantic import AfterValidator, BeforeValidator, Field, model_validator

from gleanery.messages import Message, technical
from gleanery.project.crawl_settings import CrawlSettings
from gleanery.project.groups import Groups
from gleanery.project.names import Name
from gleanery.project.navigation_settings import Endpoints, FormSettings, LinkSettings
from gleanery.project.news_settings import NewsSettings
from gleanery.project.pins import Pins
from gleanery.project.yaml_file import SettingError, Settings, as_list

ALL_CITIES = "all"
_HOST = re.compile(r"[\w.:%-]+")
_SECOND_URL = re.compile(r"[\s，；、]https?://")


def check_url(url: str) -> str:
    if _SECOND_URL.search(url := url.strip()):
        raise ValueError(Message("site_file.several_addresses", url=url))
    if re.match(r"(?:https?://[^/?#@]*)?\$\{[^@]*$", url):
        raise ValueError(Message("site_file.variable_host"))
    if not _is_web_address(url):
        advice = Message("site_file.full_address")
        raise ValueError(Message("site_file.bad_address", url=url, advice=advice))
    if urlsplit(url).username is not None:
        raise ValueError(Message("site_file.password"))
    return url


def _is_web_address(url: str) -> bool:
    try:
        parts = urlsplit(url)
        return parts.scheme in ("http", "https") and bool(_HOST.fullmatch(parts.hostname or "")) and parts.port != 0
    except ValueError:
        return False


def _check_host(host: str) -> str:
    if not _is_web_address(host if "://" in host else f"http://{host}"):
        raise ValueError(Message("site_file.bad_host", host=host))
    return host


def check_timezone(name: str) -> str:
    try:
        ZoneInfo(name)
    except (KeyError, ValueError, OSError):
        raise ValueError(Message("site_file.bad_timezone", name=name)) from None
    return name


def _check_schedule(line: str) -> str:
    if line.lower() in ("off", "no", "false", "never"):
        return "off"
    try:
        CronSim(line, datetime.now(UTC))
    except CronSimError as error:
        raise ValueError(Message("site_file.bad_schedule", line=line, error=technical(str(error)))) from None
    return line


Url = Annotated[str, AfterValidator(check_url)]
Urls = Annotated[tuple[Url, ...], BeforeValidator(as_list)]
Hosts = Annotated[tuple[Annotated[str, AfterValidator(_check_host)], ...], BeforeValidator(as_list)]
Schedule = Annotated[str, AfterValidator(_check_schedule)]
Timezone = Annotated[str, AfterValidator(check_timezone)]


class PollSettings(Settings):
    min_s: float = Field(60, ge=1, description="Shortest time between two polls.")
    max_s: float = Field(86_400, ge=1, description="Longest time between two polls.")

    @model_validator(mode="after")
    def _check_order(self) -> Self:
        if self.min_s > self.max_s:
            raise ValueError(Message("site_file.poll_range", min_s=self.min_s, max_s=self.max_s))
        return self


class Site(Settings):
    name: Name = Field(description="The file's name; it is not written in the file.")
    domain: str = Field(description="`real_estate`, `products`, `news`, or a file in `domains/`.")
    cities: dict[Name, Urls] = Field({}, description="Start URLs of each city.")
    start: Urls = Field((), description="Start URLs of a site without cities; its city is `all`.")
    groups: Groups = Field((), description="Names by which search, watches and the site list can choose this site.")
    hosts: Hosts = Field((), description="More hosts (`host` or `host:port`) that the crawl may visit.")
    crawl: CrawlSettings = Field(default_factory=CrawlSettings, description="Pace and limits.")
    poll: PollSettings = Field(default_factory=PollSettings, description="Bounds of the polling interval.")
    schedule: Schedule = Field("0 3 * * *", description="Cron line of the recrawl, or `off`.")
    recrawl: Literal["auto", "full", "changed"] = Field(
        "auto", description="What the schedule fetches. `auto` is `full` if that fits between two ticks."
    )
    recheck_days: float = Field(30, ge=1, description="Crawls of what changed see every page within this many days.")
    timezone: Timezone = Field("Asia/Shanghai", description="Zone of the schedule, and of times shown without one.")
    paused: bool = Field(False, description="Stops polling and recrawls; the data stays.")
    priority: int = Field(0, description="Where sites disagree, the higher number wins.")
    min_precision: float = Field(0, ge=0, le=1, description="Precision against gold below which data is held back.")
    links: LinkSettings = Field(default_factory=LinkSettings, description="Links to follow or leave, by pattern.")
    form: FormSettings = Field(default_factory=FormSettings, description="How to fill in the query form.")
    endpoints: Endpoints = Field({}, description="JSON services that hold the data, each under its table's name.")
    labels: dict[str, str] = Field({}, description="This site's labels, each with its attribute or `ignore`.")
    words: dict[str, dict[str, str]] = Field({}, description="For an attribute, this site's words with their values.")
    news: NewsSettings = Field(default_factory=NewsSettings, description="How far back a news site is read.")
    pins: Pins = Field(default_factory=Pins, description="Selectors for tables, fields and links.")

    @model_validator(mode="after")
    def _check_start(self) -> Self:
        if self.cities and self.start:
            raise SettingError(["start"], Message("site_file.cities_and_start"))
        if not self.cities and not self.start:
            raise ValueError(Message("site_file.no_start"))
        spellings: dict[str, str] = {}
        for city, urls in self.cities.items():
            if (first := spellings.setdefault(city.casefold(), city)) != city:  # one folder on Windows and macOS
                raise SettingError(["cities", city], Message("site_file.same_city", first=first))
            if not urls:
                raise SettingError(["cities", city], Message("site_file.city_without_start"))
        return self

    @property
    def start_urls(self) -> dict[str, tuple[str, ...]]:
        """Each city's start URLs."""
        return self.cities or {ALL_CITIES: self.start}
