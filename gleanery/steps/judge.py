"""Judging a partition's staged records, in any domain: the blocking checks, accuracy against gold, and estimates."""

from __future__ import annotations

import shlex
import time
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from hashlib import md5
from typing import TYPE_CHECKING
from zoneinfo import ZoneInfo

from gleanery.crawl.change import NO_DATA
from gleanery.crawl.run.verdict import NO_DATA_ANY_MORE
from gleanery.crawl.summary import CrawlSummary
from gleanery.domain import gate
from gleanery.domain.accuracy import report
from gleanery.domain.accuracy.gold import Gold, gold_paths, load_gold
from gleanery.domain.accuracy.rows import joined_rows
from gleanery.domain.accuracy.scoring import score
from gleanery.domain.accuracy.stored import Accuracy, load_accuracy, save_accuracy
from gleanery.observations.log import Log, Manifest, log_folder, writing
from gleanery.observations.observe import Judge, extend
from gleanery.outcome import Check, Outcome
from gleanery.project.decisions import Decision
from gleanery.project.folder import Project
from gleanery.project.partition import Partition
from gleanery.project.proposals import Proposal, pending_proposals, save_proposals

if TYPE_CHECKING:
    from duckdb import DuckDBPyConnection


def judge_for(project: Project, partition: Partition, crawl: CrawlSummary) -> Judge:
    """Make it just before extracting: it times that work, and a mistake in a gold file is reported first."""
    zone = ZoneInfo(partition.site.timezone)
    gold = load_gold(project.gold_folder(partition), project.domain_of(partition), partition.start_urls[0], zone)
    return _Judge(project, partition, crawl, gold, promoted_log(partition), time.perf_counter())


def judge_version(project: Project, partition: Partition) -> str:
    """Changes with all that can change a verdict on the same records."""
    digest = md5(repr((partition.site.min_precision, _drops(project, partition))).encode(), usedforsecurity=False)
    for path in gold_paths(project.gold_folder(partition)):
        digest.update(f"{path.name} {path.stat().st_size} {path.stat().st_mtime_ns}".encode())
    return digest.hexdigest()[:12]


def confirm(project: Project, partition: Partition, crawl: CrawlSummary, extractor_version: str) -> Outcome | None:
    """`extend`, except after data was held back: that verdict and its open question last until the next one."""
    if any(figures.is_held_back for figures in load_accuracy(partition)):
        return None
    return extend(project, partition, crawl, extractor_version)


def pending_drops(project: Project, partitions: Sequence[Partition]) -> list[Proposal]:
    """The drops that hold these partitions' data back, and that nobody has decided on."""
    keys = {partition.key for partition in partitions}
    return [each for each in pending_proposals(project) if each.kind == "drop" and each.subject["partition"] in keys]


def promoted_log(partition: Partition) -> Log:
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
    gold: Mapping[str, Gold]
    promoted: Log
    started: float

    def __call__(self, connection: DuckDBPyConnection) -> list[Check]:
        domain = self.project.domain_of(self.partition)
        before, after = (gate.count_values(connection, schema, domain) for schema in ("promoted", "staged"))
        checks = self._check_drops(before, after)
        figures, measures = self._measure(connection, before, after)
        is_held_back = not all(check.is_passed for check in (*checks, *measures) if check.is_blocking)
        save_accuracy(self.partition, [replace(each, is_held_back=is_held_back) for each in figures])
        return checks + measures

    def _check_drops(self, promoted: gate.Counts, after: gate.Counts) -> list[Check]:
        """An accepted drop names the data that it replaces, and sets a new baseline, so it excuses no later one."""
        partition, manifest = self.partition, self.promoted.manifest
        subject = {"partition": partition.key, "replaces": self.promoted.version}
        before = dict(promoted)
        for decision in _drops(self.project, partition):
            if decision.subject == subject:
                before = gate.lowered(before, {name: int(n) for name, n in decision.choice.items() if n.isdecimal()})
        command = shlex.join(["gleanery", "accept", "--city", partition.city, "--site", partition.site.name])
        remedy = f"The last good data stays. If the drop is real, run `{command}`."
        records = gate.lost_records(before, after)
        # On the very same pages, only a person's decision or mapping can have emptied a column.
        is_same_pages = bool(self.crawl.version) and self.crawl.version == manifest.crawl_version
        values = [] if is_same_pages else gate.lost_values(before, after)
        may_be_empty = manifest.seen_at is not None and not gate.total_records(before)
        checks = [
            gate.check_records(before, after, may_be_empty=may_be_empty, remedy=remedy),
            gate.check_losses("row_count", records, remedy if gate.total_records(after) else ""),
            gate.check_losses("fill_rate", values, remedy),
        ]
        proposals = []
        if gate.total_records(before) and not all(check.is_passed for check in checks):
            fallen = [name for name in after if "." not in name and after[name] < promoted[name]]
            lower = {
                name: str(after[name]) for name in (*fallen, *(loss.name for loss in gate.lost_values(promoted, after)))
            }
            evidence = [str(loss) for loss in records + values] or ["no records are left"]
            question = f"Has {partition.key} really lost this data?"
            proposals.append(Proposal("drop", subject, question, lower, evidence=evidence, url=partition.start_urls[0]))
        save_proposals(self.project, f"drop/{partition.key}", proposals)
        if self.crawl.version == NO_DATA and gate.total_records(after):  # lasting records, which no crawl removes
            checks[0] = replace(checks[0], is_passed=False, description=NO_DATA_ANY_MORE)
        return checks

    def _measure(
        self, connection: DuckDBPyConnection, before: gate.Counts, counts: gate.Counts
    ) -> tuple[list[Accuracy], list[Check]]:
        domain, site = self.project.domain_of(self.partition), self.partition.site
        seconds, total = self.crawl.seconds + time.perf_counter() - self.started, gate.total_records(counts)
        figures, scores, all_flawed = [], {}, 0
        for entity in domain.entities:
            gold = self.gold.get(entity)
            if not (counts[entity] or before[entity] or gold):
                continue
            [(flawed,)] = connection.execute(f'select count(*) from staged."{entity}" where rejected > 0').fetchall()
            all_flawed += flawed
            accuracy = report.estimated(entity, counts[entity], flawed, self.crawl, seconds, total)
            if gold and (gold.rows or gold.pages):
                rows = joined_rows(connection, "staged", domain, entity, gold.columns, ZoneInfo(site.timezone))
                scores[entity] = score(gold, rows)
                accuracy = report.with_score(accuracy, gold, scores[entity])
            figures.append(accuracy)
        checks = [
            report.check_gold(figures, self.gold, scores, site.min_precision),
            report.check_estimates(self.crawl, total, all_flawed),
        ]
        return figures, checks
