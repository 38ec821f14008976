"""Alerts for schedules and sensors whose ticks fail."""

from collections import defaultdict
from collections.abc import Callable
from datetime import UTC, datetime

import dagster as dg
from dagster._core.scheduler.instigation import InstigatorTick, InstigatorType, TickStatus

from gleanery.alerts.operations.ledger import TICKS_FAILED, Trouble
from gleanery.alerts.rounds import report_troubles
from gleanery.messages import Message, technical
from gleanery.project.folder import Project

MIN_FAILED_SENSOR_TICKS = 3  # a sensor tries again within seconds, while a schedule's next tick may be a day away
_FINISHED = [TickStatus.SUCCESS, TickStatus.SKIPPED, TickStatus.FAILURE]


def report_failed_ticks(
    context: dg.SensorEvaluationContext, project: Project, is_watched: Callable[[str], bool]
) -> None:
    """Raise or end the alert for the schedules and sensors whose names pass `is_watched`."""
    failing = {name: tick for name, tick in _failed_ticks(context.instance).items() if is_watched(name)}
    scope, troubles = f"ticks seen by {context.sensor_name}", []
    if failing:
        causes = [technical(f"{name}, {_cause(tick)}") for name, tick in failing.items()]
        advice = Message("alerts.ticks_failed_advice", causes=causes)
        troubles.append(Trouble(scope, TICKS_FAILED, Message("alerts.ticks_failed", names=list(failing)), advice))
    report_troubles(project, scope, troubles)


def _failed_ticks(instance: dg.DagsterInstance) -> dict[str, InstigatorTick]:
    """The last tick of each running schedule or sensor that is failing, by name."""
    ticks: dict[str, list[InstigatorTick]] = defaultdict(list)
    for state in instance.all_instigator_state():  # a moved project has several states of one name
        if state.is_running:
            found = instance.get_ticks(
                state.instigator_origin_id, state.selector_id, limit=MIN_FAILED_SENSOR_TICKS, statuses=_FINISHED
            )
            ticks[state.instigator_name] += found
    failed = {}
    for name, found in sorted(ticks.items()):
        needed = MIN_FAILED_SENSOR_TICKS if found and found[0].instigator_type is InstigatorType.SENSOR else 1
        latest = sorted(found, key=lambda tick: tick.timestamp)[-needed:]
        if sum(tick.is_failure for tick in latest) == needed:
            failed[name] = latest[-1]
    return failed


def _cause(tick: InstigatorTick) -> str:
    error = tick.error
    while error and error.cause:
        error = error.cause
    message = error.message.strip()[:300].rstrip(".") if error else "no error was recorded"
    return f"at {datetime.fromtimestamp(tick.timestamp, UTC):%Y-%m-%d %H:%M} UTC: {message}."
