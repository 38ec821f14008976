"""When each site was last probed, how often it has changed, and when it is probed next."""

import math
from dataclasses import astuple, dataclass

from gleanery.messages import from_json, to_json
from gleanery.project.site import PollSettings
from gleanery.state.database import State

HOURS = 24


@dataclass(frozen=True)
class Poll:
    polled_at: float = 0.0
    next_at: float = 0.0
    answered_at: float = 0.0
    """When a probe last showed that our copy was current."""
    failures: int = 0
    error: str = ""
    changes: tuple[float, ...] = (0.0,) * HOURS
    watched_s: tuple[float, ...] = (0.0,) * HOURS
    """For each hour of the day, the changes seen and the seconds watched. Old ones fade."""

    def interval_s(self, bounds: PollSettings) -> float:
        """The planned polling interval, clamped to bounds that may have been edited since."""
        return min(max(self.next_at - self.polled_at, bounds.min_s), bounds.max_s)

    def usual_interval_s(self, bounds: PollSettings) -> float:
        """The interval over a whole day. A new site soon slows from `min_s`, so unwatched hours count as quiet."""
        between_changes_s = max(sum(self.watched_s), HOURS * 3600) / (sum(self.changes) + 1)
        return min(max(math.sqrt(bounds.min_s * between_changes_s), bounds.min_s), bounds.max_s)

    def due_at(self, bounds: PollSettings, crawled_at: float) -> float:
        return (self.polled_at or crawled_at) + self.interval_s(bounds)


class Polls:
    def __init__(self, state: State) -> None:
        self._state = state
        state.create_tables("polls", "create table polls (name text primary key, poll text not null)")

    def all(self) -> dict[str, Poll]:
        found = {}
        for name, stored in self._state.execute("select name, poll from polls"):
            *fields, changes, watched_s = from_json(stored)
            polled_at, next_at, answered_at, failures, error = fields
            found[name] = Poll(polled_at, next_at, answered_at, failures, error, tuple(changes), tuple(watched_s))
        return found

    def save(self, name: str, poll: Poll) -> None:
        self._state.change(
            "insert into polls values (?, ?) on conflict (name) do update set poll = excluded.poll",
            (name, to_json(astuple(poll)).decode()),
        )
