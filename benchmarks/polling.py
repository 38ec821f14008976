"""Adaptive against uniform polling, on simulated sites with one request budget: python -m benchmarks.polling"""

import math
from bisect import bisect_left
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from random import Random

from gleanery.project.site import PollSettings
from gleanery.runs.poll_interval import after_response
from gleanery.state.polls import Poll

DAY_S = 86_400
BOUNDS = PollSettings()
FASTEST_S, SLOWEST_S = 300, 7 * DAY_S  # a news desk and a bureau; the sites lie evenly between on a log scale
NIGHT_SHARE = 0.1  # of the day's rate, for eight hours


@dataclass(frozen=True)
class Score:
    requests: int
    versions_caught: int
    mean_delay_s: float
    """From a change to the next poll."""


def compare(seed: int, sites: int, days: int) -> tuple[Score, Score]:
    """The adaptive score, and that of the uniform interval that spends at least as many requests."""
    random, end = Random(seed), days * DAY_S
    gaps = [FASTEST_S * (SLOWEST_S / FASTEST_S) ** ((index + random.random()) / sites) for index in range(sites)]
    changes = [list(_changes(random, gap, end)) for gap in gaps]
    adaptive = _score(changes, [list(_adaptive_polls(times, end)) for times in changes])
    count = math.ceil(adaptive.requests / sites)
    return adaptive, _score(changes, [[end * (index + 1) / count for index in range(count)]] * sites)


def _changes(random: Random, mean_gap_s: float, end: float) -> Iterator[float]:
    now = 0.0
    while (now := now + random.expovariate(1 / mean_gap_s)) < end:
        if now % DAY_S >= DAY_S / 3 or random.random() < NIGHT_SHARE:
            yield now


def _adaptive_polls(changes: Sequence[float], end: float) -> Iterator[float]:
    poll, seen = Poll(next_at=1.0), 0
    while poll.next_at < end:
        yield poll.next_at
        before, seen = seen, bisect_left(changes, poll.next_at)
        poll = after_response(poll, poll.next_at, seen > before, BOUNDS)
    yield end


def _score(changes: Sequence[Sequence[float]], polls: Sequence[Sequence[float]]) -> Score:
    caught, delays = 0, []
    for site_changes, site_polls in zip(changes, polls, strict=True):
        seen_at = [site_polls[bisect_left(site_polls, time)] for time in site_changes]
        caught += len(set(seen_at))
        delays += [seen - time for seen, time in zip(seen_at, site_changes, strict=True)]
    return Score(sum(map(len, polls)), caught, sum(delays) / len(delays))


if __name__ == "__main__":
    ours, uniform = compare(seed=1, sites=100, days=14)
    print(f"adaptive {ours}\nuniform  {uniform}")
    print(f"versions x{ours.versions_caught / uniform.versions_caught:.2f}, ", end="")
    print(f"delay x{ours.mean_delay_s / uniform.mean_delay_s:.2f}")
