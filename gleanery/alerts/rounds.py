"""The entry points for alerts: the step after each publishing, and a periodic round while the project runs."""

from contextlib import suppress
from datetime import UTC, datetime

from gleanery.alerts.alert import key_of
from gleanery.alerts.bookmarks import Bookmarks
from gleanery.alerts.delivery.sending import deliver
from gleanery.alerts.operations.ledger import Trouble, TroubleLedger
from gleanery.alerts.operations.project_checks import CheckContext, judge
from gleanery.alerts.outbox import Outbox
from gleanery.alerts.watching.evaluation import sweep
from gleanery.alerts.watching.finds import WatchHits
from gleanery.alerts.weekly_reports import queue_reports
from gleanery.outcome import Outcome
from gleanery.project.folder import Project
from gleanery.project.watch_files import LiveWatches, live_watches
from gleanery.state.backlog import Backlog
from gleanery.state.database import State, open_state
from gleanery.state.leases import LeaseHeld, lease

STEP_WAIT_S = 2.0  # a healthy channel answers within this; a slower one carries on in the background
JUDGING_WAIT_S = 5.0


def raise_alerts(project: Project) -> Outcome:
    """The `alerts` step. If the watch file is invalid, it uses the last good watches and then raises the error."""
    live = live_watches(project)
    with open_state(project.data) as state:
        try:
            finds = sweep(project, state, live.watches)
        finally:
            is_crawling = any(
                entry.begun for key, entry in Backlog(state).entries().items() if key in project.partitions
            )
            figures = _round(
                project, state, live, CheckContext(may_be_stale=not is_crawling), judging_wait_s=JUDGING_WAIT_S
            )
            deliver(project, live.watches, STEP_WAIT_S)
        latest = [past.alert for past in Outbox(state).past(limit=5)]
    if live.mistake:
        raise live.mistake
    sample = [{"raised_at": alert.raised_at, "kind": alert.kind, "title": alert.title} for alert in latest]
    version = key_of(*(alert.key for alert in latest))
    return Outcome(version, {"watches": len(live.watches.watches), "finds": finds, **figures}, sample)


def make_round(project: Project, occasion: CheckContext) -> dict[str, int]:
    """Check for troubles, send the digests that are due and retry the outbox, without waiting for any channel."""
    live = live_watches(project)
    with open_state(project.data) as state:
        figures = _round(project, state, live, occasion, judging_wait_s=0)
    return {**figures, "channels_due": deliver(project, live.watches, wait_s=0)}


def report_troubles(project: Project, scope: str, troubles: list[Trouble]) -> None:
    """Replace one scope's troubles and send their alerts, apart from the round, which may be what is failing."""
    watches = live_watches(project).watches
    with open_state(project.data) as state:
        ledger = TroubleLedger(state)
        with state.transaction():
            changes = ledger.update({scope: troubles}, watches, datetime.now(UTC))
    if changes or troubles:
        deliver(project, watches, wait_s=0)


def _round(
    project: Project, state: State, live: LiveWatches, occasion: CheckContext, judging_wait_s: float
) -> dict[str, int]:
    now, finds, troubles = datetime.now(UTC), WatchHits(state), 0
    told = finds.tell(project, live.watches, now)
    if project.warehouse_path.exists():
        queue_reports(state, live.watches, now)
    with suppress(LeaseHeld), lease(project.data, "the troubles", judging_wait_s):  # or an older verdict might win
        troubles = judge(project, state, live, now, occasion)
    chores = Bookmarks(state, "chores")
    if chores.all().get("pruned") != (today := now.date().isoformat()):
        Outbox(state).prune(now.timestamp())
        finds.prune(now.timestamp())
        chores.put("pruned", today)
    return {"watch_alerts": told, "troubles_started_or_ended": troubles}
