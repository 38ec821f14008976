"""Judging a partition's staged records, in any domain: the blocking checks, accuracy against gold, and estimates."""

from __future__ import annotations

import shlex
import time
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING
from zoneinfo import ZoneInfo

from gleanery.crawl.change import NO_DATA
from gleanery.crawl.run.final_status import NO_DATA_ANY_MORE
from gleanery.crawl.summary import CrawlSummary
from gleanery.messages import Message
from gleanery.observations.log import ObservationLog, log_folder, writing
from gleanery.observations.manifest import Manifest
from gleanery.observations.observe import Judge, extend
from gleanery.observations.proof import Proof
from gleanery.outcome import Check, Outcome
from gleanery.project.decisions import Decision
from gleanery.project.domain import Domain
from gleanery.project.folder import Project
from gleanery.project.partition import Partition
from gleanery.project.proposals import Proposal, pending_proposals, save_proposals
from gleanery.project.terms import entity_term
from gleanery.quality import gate, report
from gleanery.quality.accuracy_store import Accuracy, accuracy_path, load_accuracy, save_accuracy
from gleanery.quality.coverage import Coverage, check_coverage, entity_coverage
from gleanery.quality.gold import Gold, gold_paths, load_gold
from gleanery.quality.joined_rows import joined_rows
from gleanery.quality.scoring import Score, score
from gleanery.storage.derived import read_derived
from gleanery.storage.hashing import digest

if TYPE_CHECKING:
    from duckdb import DuckDBPyConnection


def judge_for(project: Project, partition: Partition, crawl: CrawlSummary, proof: Proof) -> Judge:
    """Make it just before extracting: it times that work, and a mistake in a gold file is reported first."""
    zone = ZoneInfo(partition.site.timezone)
    gold = load_gold(project.gold_folder(partition), project.domain_of(partition), partition.start_urls[0], zone)
    return _Judge(project, partition, crawl, proof, gold, promoted_log(partition), time.perf_counter())


def judge_version(project: Project, partition: Partition) -> str:
    """Changes with all that can change a verdict on the same records."""
    gold = [
        (path.name, path.stat().st_size, path.stat().st_mtime_ns) for path in gold_paths(project.gold_folder(partition))
    ]
    return digest(partition.site.min_precision, _drops(project, partition), gold)


def confirm(project: Project, partition: Partition, crawl: CrawlSummary, extractor_version: str) -> Outcome | None:
    """`extend`, except after data was held back: that verdict and its open question last until the next one."""
    is_lost = read_derived(accuracy_path(partition)) is None
    if is_lost or any(figures.is_held_back for figures in load_accuracy(partition)):
        return None
    return extend(project, partition, crawl, extractor_version)


def with_accuracy(partition: Partition, outcome: Outcome) -> Outcome:
    """Add the latest precision, recall and F1 to a step's figures, whether or not it had anything new to judge."""
    return replace(outcome, figures={**outcome.figures, **report.gold_figures(load_accuracy(partition))})


def pending_drops(project: Project, partitions: Sequence[Partition]) -> list[Proposal]:
    """The drops that hold these partitions' data back, and that nobody has decided on."""
    keys = {partition.key for partition in partitions}
    return [each for each in pending_proposals(project) if each.kind == "drop" and each.subject["partition"] in keys]


def promoted_log(partition: Partition) -> ObservationLog:
    with writing(log_folder(partition), Manifest(partition.city, partition.site.name, partition.site.domain)) as log:
        return log


def _drops(project: Project, partition: Partition) -> list[Decision]:
    return [
        decision
        for decision in project.decisions
        if decision.kind == "drop"
        and decision.verdict == "accept"
        and decision.subject.get("partition") == partition.key
    ]


@dataclass(frozen=True)
class _Judge:
    project: Project
    partition: Partition
    crawl: CrawlSummary
    proof: Proof
    gold: Mapping[str, Gold]
    promoted: ObservationLog
    started: float

    def __call__(self, connection: DuckDBPyConnection) -> list[Check]:
        domain = self._domain
        before, after = (gate.count_values(connection, schema, domain) for schema in ("promoted", "staged"))
        covered = entity_coverage(self.proof)
        figures, scores, flawed = self._measure(connection, before, after, covered)
        checks, evidence, lower = self._check_counts(before, after)
        floor = self.partition.site.min_precision
        falls = self._precision_falls(connection, scores)
        lower |= {f"{entity} precision": f"{scores[entity].precision:.4f}" for entity in falls}
        reason = ""
        if low := [entity for entity, found in scores.items() if found.precision < floor]:  # cannot be accepted
            reason = Message("quality.below_floor", entities=[entity_term(domain, each) for each in low], floor=floor)
        elif falls:
            reason = Message("quality.against_gold", falls=list(falls.values()), remedy=self._remedy)
            evidence += falls.values()
        if scores:
            checks.append(report.check_gold(domain, figures, self.gold, scores, reason))
        if coverage := check_coverage(domain, self.crawl, [covered[each.entity] for each in figures]):
            checks.append(coverage)
        if total := gate.total_records(after):
            checks.append(report.check_values(total, flawed))
        question = Message("quality.is_drop_real", site=self.partition.key)
        drop = Proposal("drop", self._subject, question, lower, evidence=evidence, url=self.partition.start_urls[0])
        save_proposals(self.project, f"drop/{self.partition.key}", [drop] if evidence else [])
        is_held_back = not all(check.is_passed for check in checks if check.is_blocking)
        save_accuracy(self.partition, [replace(each, is_held_back=is_held_back) for each in figures])
        return checks

    @property
    def _domain(self) -> Domain:
        return self.project.domain_of(self.partition)

    @property
    def _subject(self) -> dict[str, str]:
        """An accepted drop names the data that it replaces, and sets a new baseline, so it excuses no later one."""
        return {"partition": self.partition.key, "replaces": self.promoted.version}

    @property
    def _accepted(self) -> dict[str, str]:
        """The counts and precisions to which a person has agreed that the published data may fall."""
        return next((each.choice for each in _drops(self.project, self.partition) if each.subject == self._subject), {})

    @property
    def _remedy(self) -> str:
        command = shlex.join(["gleanery", "accept", "--city", self.partition.city, "--site", self.partition.site.name])
        return Message("quality.remedy", command=command)

    def _check_counts(self, promoted: gate.Counts, after: gate.Counts) -> tuple[list[Check], list[str], dict[str, str]]:
        """The checks that had something to compare, the losses in words, and the counts that `accept` would store."""
        manifest, has_records = self.promoted.manifest, bool(gate.total_records(after))
        before = gate.lowered(promoted, {name: int(n) for name, n in self._accepted.items() if n.isdecimal()})
        records = gate.lost_records(before, after)
        # On the very same pages, only a person's decision or mapping can have emptied a column.
        is_same_pages = bool(self.crawl.version) and self.crawl.version == manifest.crawl_version
        values = [] if is_same_pages else gate.lost_values(before, after)
        may_be_empty = manifest.seen_at is not None and not gate.total_records(before)
        checks = [gate.check_records(before, after, may_be_empty=may_be_empty, remedy=self._remedy)]
        if gate.total_records(promoted):
            checks.append(gate.check_losses("row_count", records, self._domain, self._remedy if has_records else ""))
            if has_records:
                checks.append(gate.check_losses("fill_rate", values, self._domain, self._remedy))
        if self.crawl.version == NO_DATA and has_records:  # lasting records, which no crawl removes
            checks[0] = replace(checks[0], is_passed=False, description=NO_DATA_ANY_MORE)
        evidence = [loss.described(self._domain) for loss in records + values]
        if gate.total_records(before) and not has_records and not evidence:
            evidence = [Message("quality.none_left")]
        fallen = [name for name in after if "." not in name and after[name] < promoted[name]]
        fallen += [loss.name for loss in gate.lost_values(promoted, after)]
        return checks, evidence, {name: str(after[name]) for name in fallen}

    def _precision_falls(self, connection: DuckDBPyConnection, scores: Mapping[str, Score]) -> dict[str, str]:
        """Sharp falls in words, by entity. Both crawls are scored on today's gold, so editing gold causes none."""
        falls: dict[str, str] = {}
        for entity, staged in scores.items():
            ceiling = 1.0
            with suppress(KeyError, ValueError):
                ceiling = float(self._accepted[f"{entity} precision"])
            if staged.proposed and report.has_fallen(ceiling, staged.precision):
                before = min(ceiling, self._score(connection, "promoted", entity).precision)
                if report.has_fallen(before, staged.precision):
                    falls[entity] = Message(
                        "quality.precision_fell",
                        entity=entity_term(self._domain, entity),
                        before=before,
                        after=staged.precision,
                    )
        return falls

    def _score(self, connection: DuckDBPyConnection, schema: str, entity: str) -> Score:
        domain, zone = self._domain, ZoneInfo(self.partition.site.timezone)
        gold = self.gold[entity]
        return score(gold, joined_rows(connection, schema, domain, entity, gold.columns, zone))

    def _measure(
        self, connection: DuckDBPyConnection, before: gate.Counts, counts: gate.Counts, covered: Mapping[str, Coverage]
    ) -> tuple[list[Accuracy], dict[str, Score], int]:
        """Each entity's figures, the scores of those with gold, and the number of records with a rejected value."""
        seconds, total = self.crawl.seconds + time.perf_counter() - self.started, gate.total_records(counts)
        figures, scores, all_flawed = [], {}, 0
        for entity in self._domain.entities:
            gold = self.gold.get(entity)
            if not (counts[entity] or before[entity] or gold or covered[entity].stated):
                continue
            [(flawed,)] = connection.execute(f'select count(*) from staged."{entity}" where rejected > 0').fetchall()
            all_flawed += flawed
            accuracy = report.estimated(covered[entity], counts[entity], flawed, seconds, total)
            if gold and (gold.rows or gold.pages):
                scores[entity] = self._score(connection, "staged", entity)
                accuracy = report.with_score(accuracy, gold, scores[entity])
            figures.append(accuracy)
        return figures, scores, all_flawed
