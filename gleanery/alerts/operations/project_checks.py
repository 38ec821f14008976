"""Checking the whole project for troubles. An unchanged site costs one `stat`."""

import math
import shutil
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import datetime

from gleanery.alerts.alert import key_of
from gleanery.alerts.bookmarks import Bookmarks
from gleanery.alerts.operations.ledger import Trouble, TroubleLedger
from gleanery.alerts.operations.site_checks import site_troubles, step_troubles
from gleanery.alerts.outbox import Outbox
from gleanery.errors import InputError
from gleanery.messages import Message
from gleanery.project.folder import Project
from gleanery.project.partition import Partition
from gleanery.project.watch_files import LiveWatches
from gleanery.project.watches import Operations
from gleanery.quality.health import MIN_FAILED_POLLS, site_health
from gleanery.state.database import State
from gleanery.state.polls import Poll, Polls
from gleanery.state.step_results import last_results

STALE_RECHECK_S = 60
DISK_MARGIN = 1.2  # a disk that hovers at the limit does not alert at every round
MIN_FAILED_DELIVERIES = 8  # ten minutes of retries

Judged = Mapping[str, Sequence[Trouble]]


@dataclass(frozen=True)
class CheckContext:
    others: Judged = field(default_factory=dict)
    """The troubles of scopes that only the caller can judge."""
    may_be_stale: bool = False
    """There has been time to refresh old data. Otherwise only a site whose last try failed becomes stale."""
    max_sites: int | None = None
    """The rest are judged on the next occasion."""


def judge(project: Project, state: State, live: LiveWatches, now: datetime, occasion: CheckContext) -> int:
    """Raise the alerts of troubles that started or ended, and return their number."""
    ledger, bookmarks, settings = TroubleLedger(state), Bookmarks(state, "health"), live.watches.operations
    standing, marks, polls = ledger.standing(), bookmarks.all(), Polls(state).all()
    active = {key: partition for key, partition in project.partitions.items() if not partition.site.paused}
    policy = settings.model_dump_json()
    stamps = {key: _stamp(partition, polls.get(key, Poll()), policy) for key, partition in active.items()}
    moved = [active[key] for key, stamp in stamps.items() if stamp and _has_moved(marks.get(key, ""), stamp, now)]
    judged: dict[str, Sequence[Trouble]] = {
        "watches": file_troubles("watches", live.mistake),
        "steps": list(_project_step_troubles(project)),
        "disk": _disk_troubles(project, settings, is_low=any(trouble.kind == "low_disk" for trouble in standing)),
        "channels": list(_channel_troubles(state)),
        **occasion.others,
    }
    new_marks = {}
    for health in site_health(project, moved[: occasion.max_sites]) if moved else ():
        key, at = health.partition.key, health.stale_at
        before = [trouble for trouble in standing if trouble.scope == key]
        is_unripe = not (occasion.may_be_stale or health.failed_step or any(each.kind == "stale" for each in before))
        found = site_troubles(health, before, now)
        judged[key] = [trouble for trouble in found if not (is_unripe and trouble.kind == "stale")]
        new_marks[key] = f"{stamps[key]} {max(at.timestamp(), now.timestamp() + STALE_RECHECK_S) if at else math.inf}"
    with state.transaction():
        for key in marks.keys() - active.keys():
            ledger.forget(key)
            bookmarks.remove(key)
        for key, mark in new_marks.items():
            bookmarks.put(key, mark)
        return ledger.update(judged, live.watches, now)


def file_troubles(scope: str, mistake: InputError | None) -> list[Trouble]:
    if not mistake:
        return []
    title = Message("alerts.broken_watches") if scope == "watches" else Message("alerts.broken_file")
    return [Trouble(scope, "broken_file", title, Message("alerts.broken_file_advice", mistake=mistake))]


def _stamp(partition: Partition, poll: Poll, policy: str) -> str:
    """A cache key of all that a site's check depends on, except the time. Empty for a site that has had no run."""
    try:
        saved_at = (partition.folder / "results").stat().st_mtime_ns
    except FileNotFoundError:
        return ""
    timing = partition.site.poll.max_s, partition.site.schedule, partition.site.timezone
    return key_of(saved_at, min(poll.failures, MIN_FAILED_POLLS), bool(poll.error), *timing, policy)


def _has_moved(mark: str, stamp: str, now: datetime) -> bool:
    judged_stamp, _, recheck_at = mark.partition(" ")
    return judged_stamp != stamp or float(recheck_at) <= now.timestamp()


def _project_step_troubles(project: Project) -> Iterator[Trouble]:
    """Failures of project-wide steps, except that of `alerts` on a broken watch file, which has its own alert."""
    results = (result for result in last_results(project) if not (result.step == "alerts" and result.is_bad_input))
    return step_troubles("steps", results)


def _disk_troubles(project: Project, settings: Operations, is_low: bool) -> list[Trouble]:
    free_gb = shutil.disk_usage(project.data).free / 1e9
    if free_gb >= settings.min_free_gb * (DISK_MARGIN if is_low else 1):
        return []
    advice = Message("alerts.low_disk_advice", free_gb=free_gb, folder=project.data)
    return [Trouble("disk", "low_disk", Message("alerts.low_disk"), advice)]


def _channel_troubles(state: State) -> Iterator[Trouble]:
    if failing := Outbox(state).failing_channels(MIN_FAILED_DELIVERIES):
        causes = [Message("general.in_file", source=name, cause=error) for name, error in sorted(failing.items())]
        advice = Message("alerts.dead_channel_advice", causes=causes)
        yield Trouble("channels", "dead_channel", Message("alerts.dead_channel"), advice)
