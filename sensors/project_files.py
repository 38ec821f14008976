"""The sensor that applies edits of the project's files."""

from contextlib import suppress
from pathlib import Path

import dagster as dg

from assets.partitions import sync_partitions
from gleanery.project.live import live_project
from gleanery.runs.planning import note_edits
from gleanery.runs.site_changes.applying import finish_change
from gleanery.state.leases import LeaseHeld
from resources.project import ProjectResource


@dg.sensor(minimum_interval_seconds=10, default_status=dg.DefaultSensorStatus.RUNNING)
def project_files(context: dg.SensorEvaluationContext, project: ProjectResource) -> dg.SkipReason:
    """Keeps the partitions in step with the site files, and queues whatever an edit has outdated."""
    with suppress(LeaseHeld):
        finish_change(Path(project.root))
    live = live_project(Path(project.root))
    sync_partitions(context.instance, live.project)
    outdated = note_edits(live.project)
    if live.mistake:
        return dg.SkipReason(f"The last good settings stay in force. {live.mistake}")
    return dg.SkipReason(f"Queued for `poll_sites`: {', '.join(outdated)}" if outdated else "No site is outdated.")
