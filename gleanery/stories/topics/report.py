"""What a project's classifier learned from, and how well it did in cross-validation."""

from dataclasses import dataclass, field
from typing import Any

from gleanery.outcome import Check, Figures
from gleanery.stories.store import StoryStore

SECTIONS = "the sites' sections"
MIN_F1 = 0.5  # below this, a topic is wrong or missed more often than not
SHOWN_MISTAKES = 20


@dataclass(frozen=True)
class TrainingReport:
    source: str = SECTIONS
    stamp: str = ""
    """Of the training files when they were last read."""
    mistakes: list[str] = field(default_factory=list)
    supply: int = 0
    """How many articles the sections had."""
    method: str = ""
    accuracy: dict[str, float] = field(default_factory=dict)
    topics: list[dict[str, Any]] = field(default_factory=list)


def learned_in(store: StoryStore) -> TrainingReport:
    return TrainingReport(**store.setting("learned", {}))


def topic_checks(learned: TrainingReport) -> list[Check]:
    checks = [_recognised(learned)] if learned.topics else []
    if learned.stamp:
        mistakes = learned.mistakes
        more = f" ({len(mistakes) - 1} more)" if len(mistakes) > 1 else ""
        description = mistakes[0] + more if mistakes else f"Every line of {learned.source} was used."
        rows = [{"mistake": mistake} for mistake in mistakes[:SHOWN_MISTAKES]]
        checks.append(Check("training_file_readable", not mistakes, description, rows=rows))
    return checks


def _recognised(learned: TrainingReport) -> Check:
    weak = [row["topic"] for row in learned.topics if _f1(row["precision"], row["recall"]) < MIN_F1]
    description = f"{len(learned.topics)} topics were learned from {learned.source}."
    if weak:
        advice = "Name your own topics in topics.csv" if learned.source == SECTIONS else "Add examples, or merge them"
        description += f" These are often confused or missed: {', '.join(weak)}. {advice}."
    accuracies = {f"accuracy_{name}": accuracy for name, accuracy in learned.accuracy.items()}
    figures: Figures = {"method": learned.method, **accuracies}
    return Check("topics_recognised", not weak, description, figures=figures, rows=learned.topics)


def _f1(precision: float, recall: float) -> float:
    return 2 * precision * recall / (precision + recall) if recall else 0.0
