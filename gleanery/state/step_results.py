"""How the steps last ended, kept for `status`, the portal, the sensors and the alerts."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import datetime
from pathlib import Path
from typing import Any

from gleanery.messages import sentences
from gleanery.outcome import Check, Outcome
from gleanery.project.folder import Project
from gleanery.project.partition import Partition
from gleanery.storage.derived import read_derived
from gleanery.storage.files import write_stored

KEPT_ROWS = 20
RESULTS_FOLDER = "results"


@dataclass(frozen=True)
class StepResult:
    """One step's end. It has an `outcome`, or else the `error` that it raised."""

    step: str
    partition: str | None
    started_at: datetime
    seconds: float
    outcome: Outcome | None = None
    error: str = ""
    trace: str = ""
    """The traceback of an error that we did not foresee."""
    is_bad_input: bool = False
    run_id: str = ""
    """The Dagster run that the step was part of."""

    @property
    def failure(self) -> str:
        """Why the step's data was not published, or nothing if it was."""
        return sentences(check.description for check in self.outcome.blockers) if self.outcome else self.error

    @property
    def checks(self) -> Sequence[Check]:
        return self.outcome.checks if self.outcome else ()


def save_result(project: Project, result: StepResult) -> None:
    """Keep a result in place of its step's last one, with only the first rows of its failed checks."""
    if result.outcome:
        checks = [replace(check, rows=() if check.is_passed else check.rows[:KEPT_ROWS]) for check in result.checks]
        result = replace(result, outcome=replace(result.outcome, sample=(), checks=checks))
    partition = project.partition(result.partition) if result.partition else None
    write_stored(_folder(project, partition) / f"{result.step}.json", result)


def last_results(project: Project, partition: Partition | None = None) -> list[StepResult]:
    """The last result of each step of a partition, or of the steps that span the project, oldest first."""
    stored = map(read_derived, _folder(project, partition).glob("*.json"))
    return sorted(map(_restored, filter(None, stored)), key=lambda result: result.started_at)


def _folder(project: Project, partition: Partition | None) -> Path:
    return (partition.folder if partition else project.data) / RESULTS_FOLDER


def _restored(stored: dict[str, Any]) -> StepResult:
    if outcome := stored["outcome"]:
        outcome = Outcome.from_stored(outcome)
    return StepResult(**{**stored, "started_at": datetime.fromisoformat(stored["started_at"]), "outcome": outcome})
