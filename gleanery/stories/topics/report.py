"""What a project's classifier learned from, and how well it did in cross-validation."""

from dataclasses import dataclass, field
from typing import Any

from gleanery.messages import Message, sentences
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
        description = mistakes[0] if mistakes else Message("topics.all_used", source=learned.source)
        if len(mistakes) > 1:
            description = Message("topics.more_mistakes", first=description, count=len(mistakes) - 1)
        rows = [{"mistake": mistake} for mistake in mistakes[:SHOWN_MISTAKES]]
        checks.append(Check("training_file_readable", not mistakes, description, rows=rows))
    return checks


def _recognised(learned: TrainingReport) -> Check:
    weak = [row["topic"] for row in learned.topics if _f1(row["precision"], row["recall"]) < MIN_F1]
    source = Message("topics.sections") if learned.source == SECTIONS else learned.source
    said = [Message("topics.learned", count=len(learned.topics), source=source)]
    if weak:
        advice = Message("topics.name_topics") if learned.source == SECTIONS else Message("topics.add_examples")
        said += [Message("topics.weak", topics=weak), advice]
    accuracies = {f"accuracy_{name}": accuracy for name, accuracy in learned.accuracy.items()}
    figures: Figures = {"method": learned.method, **accuracies}
    return Check("topics_recognised", not weak, sentences(said), figures=figures, rows=learned.topics)


def _f1(precision: float, recall: float) -> float:
    return 2 * precision * recall / (precision + recall) if recall else 0.0
