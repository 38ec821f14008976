"""A partition's latest accuracy figures, kept for the warehouse to publish."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from gleanery.project.partition import Partition
from gleanery.storage.derived import read_derived
from gleanery.storage.files import write_stored

ACCURACY_FILE = "accuracy.json"


@dataclass(frozen=True)
class Accuracy:
    """The figures of one entity. Those that need gold are None without it, and only samples have intervals."""

    entity: str
    basis: Literal["gold", "sample", "no gold"]
    records: int
    seconds: float
    """Of the partition's crawl and extraction, which all of its entities share."""
    seconds_per_record: float | None = None
    gold: int | None = None
    proposed: int | None = None
    correct: int | None = None
    precision: float | None = None
    recall: float | None = None
    f1: float | None = None
    precision_low: float | None = None
    precision_high: float | None = None
    recall_low: float | None = None
    recall_high: float | None = None
    estimated_coverage: float | None = None
    """`collected` as a share of `stated`. The next four are those of `quality.coverage.Coverage`."""
    stated: int | None = None
    collected: int = 0
    shortfalls: Sequence[str] = ()
    remarks: Sequence[str] = ()
    estimated_valid_share: float | None = None
    """The share of records without a rejected value."""
    is_held_back: bool = False
    """These figures describe a crawl that a check kept from being published."""


def accuracy_path(partition: Partition) -> Path:
    return partition.folder / ACCURACY_FILE


def save_accuracy(partition: Partition, figures: Sequence[Accuracy]) -> None:
    write_stored(accuracy_path(partition), list(figures))


def load_accuracy(partition: Partition) -> list[Accuracy]:
    return [Accuracy(**stored) for stored in read_derived(accuracy_path(partition)) or ()]
