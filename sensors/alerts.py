"""The sensor that raises operating alerts, sends digests and retries the outbox."""

import json
import time
from datetime import UTC, datetime
from pathlib import Path

import dagster as dg

from gleanery.alerts.operations.ledger import Trouble
from gleanery.alerts.operations.project_checks import CheckContext, file_troubles
from gleanery.alerts.rounds import make_round
from gleanery.messages import Message, technical
from gleanery.project.live import live_project
from resources.instance import LANE_TAG
from resources.project import ProjectResource
from sensors.ticks import report_failed_ticks

CATCH_UP_S = 900  # after a start, polling gets this long to refresh old data before it is called stale
MAX_GAP_S = 300  # a longer gap between ticks means that we were down
MAX_RUNS = 100
MAX_SITES = 200  # with MAX_RUNS, keeps the busiest tick to about a second


@dg.sensor(minimum_interval_seconds=10, default_status=dg.DefaultSensorStatus.RUNNING)
def send_alerts(context: dg.SensorEvaluationContext, project: ProjectResource) -> dg.SkipReason:
    """Alerts when a trouble starts or ends, sends daily digests, and retries messages. It launches no run."""
    now = time.time()
    cursor = json.loads(context.cursor or "{}")
    ticked_at, crashes = cursor.get("ticked_at", now), cursor.get("crashes", {})
    up_since = cursor.get("up_since", now) if now - ticked_at < MAX_GAP_S else now
    runs_after = _note_crashes(context.instance, cursor.get("runs_after", now - MAX_GAP_S), crashes)
    live = live_project(Path(project.root))
    report_failed_ticks(context, live.project, lambda name: name != send_alerts.name)  # `check_health` watches this one
    others = {"files": file_troubles("files", live.mistake), "runs": _run_troubles(crashes)}
    figures = make_round(live.project, CheckContext(others, now - up_since >= CATCH_UP_S, MAX_SITES))
    cursor = {"ticked_at": now, "up_since": up_since, "runs_after": runs_after, "crashes": crashes}
    context.update_cursor(json.dumps(cursor))
    return dg.SkipReason(", ".join(f"{name.replace('_', ' ')}: {count}" for name, count in figures.items()))


def _note_crashes(instance: dg.DagsterInstance, after: float, crashes: dict[str, str]) -> float:
    """Keep in `crashes` each job or lane whose last run crashed, and return the time up to which runs were read."""
    finished = dg.RunsFilter(
        statuses=[dg.DagsterRunStatus.SUCCESS, dg.DagsterRunStatus.FAILURE],
        updated_after=datetime.fromtimestamp(after, UTC),
    )
    for record in instance.get_run_records(finished, MAX_RUNS, order_by="update_timestamp", ascending=True):
        run, after = record.dagster_run, record.update_timestamp.timestamp()
        name = f"{run.job_name} ({run.tags[LANE_TAG]})" if LANE_TAG in run.tags else run.job_name
        if run.is_failure and (cause := _crash(instance, run.run_id)):
            crashes[name] = f"run {run.run_id[:8]}: {cause[:300]}"
        else:
            crashes.pop(name, None)
    return after


def _crash(instance: dg.DagsterInstance, run_id: str) -> str:
    """Why a run crashed. Empty if it was interrupted, or only reported a failed step, which has its own alert."""
    kinds = {dg.DagsterEventType.STEP_FAILURE, dg.DagsterEventType.RUN_FAILURE}
    events = [entry.get_dagster_event() for entry in instance.all_logs(run_id, of_type=kinds)]
    steps = [event.step_failure_data for event in events if event.is_step_failure]
    for step in steps:
        if step.error and not step.user_failure_data and "Interrupt" not in str(step.error.cls_name):
            return (step.error.cause or step.error).message.strip()
    return "" if steps else next((event.message for event in events if event.message), "It ended without a word.")


def _run_troubles(crashes: dict[str, str]) -> list[Trouble]:
    if not crashes:
        return []
    causes = [technical(f"{name}, {cause}") for name, cause in crashes.items()]
    advice = Message("alerts.run_failed_advice", causes=causes)
    return [Trouble("runs", "run_failed", Message("alerts.run_failed"), advice)]
