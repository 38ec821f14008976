"""Scores and estimates as figures for the warehouse, and as checks for a person."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

from gleanery.messages import Message, sentences
from gleanery.outcome import Check
from gleanery.project.domain import Domain
from gleanery.project.terms import entity_term
from gleanery.quality.accuracy_store import Accuracy
from gleanery.quality.coverage import MAX_ROWS, Coverage
from gleanery.quality.gold import Gold
from gleanery.quality.scoring import Score, interval

MIN_VALID_SHARE = 0.9  # a few odd values are normal
MIN_ACCURACY = 0.95  # of precision and of recall; less is a warning
MAX_PRECISION_FALL = 0.2  # ordinary sales outdate gold slowly, while a misread column spoils most records at once
DIGITS = 4


def estimated(coverage: Coverage, records: int, flawed: int, seconds: float, total: int) -> Accuracy:
    """The figures that need no gold. `total` counts the records of all entities, which share the seconds."""
    return Accuracy(
        coverage.entity,
        "no gold",
        records,
        round(seconds, 3),
        seconds_per_record=round(seconds / total, 6) if total else None,
        estimated_coverage=round(coverage.collected / coverage.stated, DIGITS) if coverage.stated else None,
        stated=coverage.stated,
        collected=coverage.collected,
        shortfalls=coverage.shortfalls[:MAX_ROWS],
        remarks=coverage.remarks[:MAX_ROWS],
        estimated_valid_share=round(1 - flawed / records, DIGITS) if records else None,
    )


def with_score(figures: Accuracy, gold: Gold, score: Score) -> Accuracy:
    figures = replace(
        figures,
        basis="gold",
        gold=score.gold.total(),
        proposed=score.proposed.total(),
        correct=score.correct,
        precision=round(score.precision, DIGITS),
        recall=round(score.recall, DIGITS),
        f1=round(score.f1, DIGITS),
    )
    if gold.pages is None:
        return figures
    precision = [round(end, DIGITS) for end in interval(score.precision, score.proposed)]
    recall = [round(end, DIGITS) for end in interval(score.recall, score.gold)]
    return replace(
        figures,
        basis="sample",
        precision_low=precision[0],
        precision_high=precision[1],
        recall_low=recall[0],
        recall_high=recall[1],
    )


def gold_figures(figures: Sequence[Accuracy]) -> dict[str, float]:
    """Precision, recall and F1 over all the entities that have gold, and then of each. Empty without gold."""
    if not (measured := [each for each in figures if each.gold is not None]):
        return {}
    correct, proposed, gold = (sum(getattr(each, n) for each in measured) for n in ("correct", "proposed", "gold"))
    overall = {
        "precision": round(correct / max(proposed, 1), DIGITS),
        "recall": round(correct / max(gold, 1), DIGITS),
        "f1": round(2 * correct / max(proposed + gold, 1), DIGITS),
    }
    return overall | {f"{each.entity} {name}": getattr(each, name) for each in measured for name in overall}


def has_fallen(before: float, precision: float) -> bool:
    return round(before - precision, DIGITS) > MAX_PRECISION_FALL


def check_gold(
    domain: Domain,
    figures: Sequence[Accuracy],
    gold: Mapping[str, Gold],
    scores: Mapping[str, Score],
    blocking_reason: str,
) -> Check:
    """Low accuracy is a warning. The check holds data back only if there is a `blocking_reason`."""
    measured = [each for each in figures if each.entity in scores]
    said = [_sentence(domain, each) for each in measured]
    said += [
        Message("quality.not_checked", file=file.path.name, columns=file.unknown)
        for file in gold.values()
        if file.unknown
    ]
    said += [note for file in gold.values() for note in file.notes]
    if low := [entity for entity, score in scores.items() if min(score.precision, score.recall) < MIN_ACCURACY]:
        said.insert(0, low_accuracy(domain, low))
    if is_failed := bool(low or blocking_reason):
        said += [blocking_reason, Message("quality.update_gold")]
    numbers = gold_figures(measured)
    numbers |= {f"{each.entity} {n}": getattr(each, n) for each in measured for n in ("gold", "proposed", "correct")}
    rows = [
        {"entity": entity, "fault": fault}
        | {column.name: cell for column, cell in zip(gold[entity].columns, cells, strict=True)}
        for entity, score in scores.items()
        for fault, examples in (("not in gold", score.wrong), ("not found", score.missing))
        for cells in sorted(examples, key=str)  # so that the two versions of a record are shown together
    ]
    return Check("gold_accuracy", not is_failed, sentences(said), bool(blocking_reason), numbers, rows)


def low_accuracy(domain: Domain, entities: Sequence[str]) -> str:
    return Message("quality.low", entities=[entity_term(domain, each) for each in entities], floor=MIN_ACCURACY)


def check_values(records: int, flawed: int) -> Check:
    valid_share = 1 - flawed / records
    description = Message("quality.rejected", flawed=flawed, records=records)
    figures = {"estimated_valid_share": round(valid_share, DIGITS)}
    return Check("valid_values", valid_share >= MIN_VALID_SHARE, description, figures=figures)


def _sentence(domain: Domain, figures: Accuracy) -> str:
    key = "quality.sample_score" if figures.basis == "sample" else "quality.gold_score"
    numbers = {name: value for name, value in vars(figures).items() if name.startswith(("precision", "recall"))}
    return Message(key, entity=entity_term(domain, figures.entity), f1=figures.f1, gold=figures.gold, **numbers)
