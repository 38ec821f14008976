"""What a pipeline step reports, in a form that Dagster, the command line and the portal can all show."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

Figures = Mapping[str, int | float | str | bool]
Rows = Sequence[Mapping[str, object]]


@dataclass(frozen=True)
class Check:
    """One verdict on a step's data. `description` is a sentence for a person, with what to do if it failed."""

    name: str
    is_passed: bool
    description: str
    is_blocking: bool = False
    figures: Figures = field(default_factory=dict)
    rows: Rows = ()


@dataclass(frozen=True)
class Outcome:
    """A step's counts, a few rows and its checks. `version` stays the same while the data does."""

    version: str
    figures: Figures = field(default_factory=dict)
    sample: Rows = ()
    checks: Sequence[Check] = ()
    columns: Sequence[Sequence[str]] = ()
    """For a table: the name, type and meaning of each column."""

    @classmethod
    def from_stored(cls, stored: Mapping[str, Any]) -> "Outcome":
        checks = [Check(**check) for check in stored["checks"]]
        return cls(stored["version"], stored["figures"], stored["sample"], checks, stored.get("columns") or ())

    @property
    def blockers(self) -> list[Check]:
        """The failed checks that kept this data from being published."""
        return [check for check in self.checks if check.is_blocking and not check.is_passed]
