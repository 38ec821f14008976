"""The steps that publish the warehouse and keep it small."""

from collections.abc import Collection
from contextlib import AbstractContextManager

from gleanery.observations.corrections import lapsed_corrections
from gleanery.observations.log import promoted_logs, writing
from gleanery.observations.sql import open_duckdb
from gleanery.outcome import Outcome
from gleanery.project.folder import Project
from gleanery.project.proposals import save_proposals
from gleanery.state.leases import lease
from gleanery.warehouse.publishing import publish_warehouse

# Merging rewrites all of a partition's observations, which a few files do not justify.
MIN_FILES_TO_MERGE = 8


def hold_publishing(project: Project) -> AbstractContextManager[None]:
    """The lease on all that spans the project. It waits for the run that has it, and its thread may take it again."""
    return lease(project.data, "publishing", wait_s=-1)


def publish(project: Project, marts_to_rebuild: Collection[str] = ()) -> Outcome:
    """Bring the warehouse up to the promoted observations, rewriting only what changed and the marts named."""
    outcome = publish_warehouse(project, marts_to_rebuild=marts_to_rebuild)
    logs = (log for log in promoted_logs(project) if log.corrections and log.manifest.domain in project.domains)
    lapsed = [one for log in logs for one in lapsed_corrections(log, project.domains[log.manifest.domain])]
    save_proposals(project, "corrections", lapsed)
    return outcome


def compact(project: Project) -> Outcome:
    """Merge each partition's small files, and rebuild the warehouse if updates have swollen it. No row changes."""
    for known in promoted_logs(project):
        with writing(known.folder, known.manifest) as log:
            if len(log.paths) >= MIN_FILES_TO_MERGE:
                with open_duckdb() as connection:
                    log.compact(connection)
            log.sweep()
    return publish_warehouse(project, compacts=True)
