"""The days that a report covers."""

from dataclasses import dataclass
from datetime import date, timedelta

from gleanery.errors import InputError
from gleanery.messages import Message

WEEK = timedelta(days=7)
DAY = timedelta(days=1)
YEARS = range(1970, 2200)


@dataclass(frozen=True)
class Period:
    """Both days are included."""

    since: date
    until: date

    @property
    def before(self) -> "Period":
        """As many days again, just before these."""
        return Period(self.since - (self.until - self.since + DAY), self.since - DAY)


def choose_period(since: date | None, until: date | None, last_crawled: date) -> Period:
    """By default, the seven days that end with the latest crawl."""
    for name, day in (("since", since), ("until", until)):
        if day and day.year not in YEARS:
            raise InputError(name, Message("reports.bad_year", first=YEARS[0], last=YEARS[-1], day=day))
    end = until or last_crawled
    if since and since > end:
        raise InputError(
            "since",
            Message(
                "reports.starts_late",
                since=since,
                what=Message("reports.last_day") if until else Message("reports.latest_crawl"),
                end=end,
            ),
        )
    return Period(since or end - WEEK + DAY, end)
