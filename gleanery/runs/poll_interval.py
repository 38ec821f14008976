"""How long to wait between two polls of a site.

The wait is the geometric mean of `min_s` and the site's time between changes at this hour of the day. Polls then
follow the square root of the change rate, which catches more versions than polling evenly and is no less fresh.
"""

import math
from collections.abc import Iterator
from dataclasses import replace

from gleanery.project.site import PollSettings
from gleanery.state.polls import HOURS, Poll

HOUR_S = 3600
HALF_LIFE_S = 14 * 86_400  # two weekly cycles
# An hour's own rate counts as much as the whole day's once it has been watched this long.
TRUSTED_HOUR_S = HOUR_S / 2


def after_response(poll: Poll, now: float, has_changed: bool, bounds: PollSettings) -> Poll:
    """Learn from a probe that the site answered, and plan the next."""
    since = max(poll.polled_at or now, now - HOURS * HOUR_S)
    fade = 0.5 ** (max(now - since, 0) / HALF_LIFE_S)
    changes = [count * fade for count in poll.changes]
    watched_s = [seconds * fade for seconds in poll.watched_s]
    for hour, seconds in _hours(since, now):
        watched_s[hour] += seconds
        changes[hour] += has_changed * seconds / (now - since)
    learned = Poll(now, now, poll.answered_at if has_changed else now, 0, "", tuple(changes), tuple(watched_s))
    return replace(learned, next_at=now + _wait_s(learned, now, bounds))


def after_failure(poll: Poll, now: float, error: str, bounds: PollSettings) -> Poll:
    """Wait twice as long after each failure in a row."""
    wait_s = min(_wait_s(poll, now, bounds) * 2 ** min(poll.failures + 1, 30), bounds.max_s)
    return replace(poll, polled_at=now, next_at=now + wait_s, failures=poll.failures + 1, error=error)


def _wait_s(poll: Poll, now: float, bounds: PollSettings) -> float:
    """Seconds until the next probe. A wait that begins in a quiet hour is shortened by the busy hours that follow."""
    day_rate = (sum(poll.changes) + 1) / (sum(poll.watched_s) + bounds.min_s)  # a new site starts at `min_s`
    waited_s, share_left = 0.0, 1.0
    for hour, seconds in _hours(now, now + bounds.max_s):
        rate = (poll.changes[hour] + day_rate * TRUSTED_HOUR_S) / (poll.watched_s[hour] + TRUSTED_HOUR_S)
        interval_s = math.sqrt(bounds.min_s / rate)
        if seconds >= share_left * interval_s:
            return max(waited_s + share_left * interval_s, bounds.min_s)
        waited_s += seconds
        share_left -= seconds / interval_s
    return bounds.max_s


def _hours(start: float, end: float) -> Iterator[tuple[int, float]]:
    """Each hour of the day between two instants, with the seconds spent in it."""
    while start < end:
        hour = int(start // HOUR_S)
        until = min((hour + 1) * HOUR_S, end)
        yield hour % HOURS, until - start
        start = until
