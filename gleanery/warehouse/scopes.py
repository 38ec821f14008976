"""Scopes: the partitions that are staged together, because nothing outside one affects its rows."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace

from gleanery.observations.log import ObservationLog
from gleanery.project.domain import Domain
from gleanery.storage.hashing import digest
from gleanery.warehouse.fusion import Verdicts

# About 300,000 records. Small scopes share their queries up to this size, which keeps a batch in memory.
BATCH_PARQUET_BYTES = 20_000_000


@dataclass(frozen=True)
class StagingScope:
    """A city's partitions where the domain's sites are fused, and otherwise one partition."""

    domain: str
    city: str
    site: str | None
    logs: Sequence[ObservationLog] = ()

    @property
    def key(self) -> str:
        return f"{self.domain}/{self.city}/{self.site or ''}"

    def signatures(self, verdicts: Verdicts) -> dict[str, str]:
        """Of each of its partitions and of itself. Each changes when its rows may, their last-seen times aside."""
        own = {f"{self.domain}/{log.key}": log_signature(log) for log in self.logs}
        fusion = [(log.key, log.manifest.priority, _basis(log)) for log in self.logs], sorted(verdicts.items())
        return {self.key: f"{digest(fusion)}.{digest(own)}"} | own


def log_signature(log: ObservationLog) -> str:
    return f"{_basis(log)}.{log.manifest.revision}"


def _basis(log: ObservationLog) -> str:
    return digest(log.manifest.epoch, log.manifest.rewritten_revision, *log.corrections)


def has_same_basis(published: str | None, planned: str) -> bool:
    """Whether two signatures agree before their dot. Then only new observations have come, and rows can be kept."""
    return published is not None and published.partition(".")[0] == planned.partition(".")[0]


def published_revision(log: ObservationLog, have: Mapping[str, str]) -> int | None:
    """The revision that a warehouse with these signatures holds, if the log has only been added to since."""
    published = have.get(f"{log.manifest.domain}/{log.key}")
    if published and has_same_basis(published, log_signature(log)):
        revision = int(published.partition(".")[2])
        return revision if revision <= log.manifest.revision else None
    return None


def seen_key(log: ObservationLog) -> str:
    """Names the signature of a partition's last-seen time."""
    return f"seen {log.manifest.domain} {log.manifest.city} {log.manifest.site}"


def scope_of(domain: Domain, city: str, site: str) -> StagingScope:
    """Two shops' offers or two papers' articles are two things, however alike; only tables' records are fused."""
    return StagingScope(domain.name, city, None if domain.reader == "tables" else site)


def scopes_of(domain: Domain, logs: Sequence[ObservationLog]) -> list[StagingScope]:
    groups = defaultdict(list)
    for log in logs:
        if log.manifest.domain == domain.name and log.paths:
            groups[scope_of(domain, log.manifest.city, log.manifest.site)].append(log)
    return [replace(scope, logs=group) for scope, group in groups.items()]


def batches(scopes: Sequence[StagingScope]) -> Iterator[list[StagingScope]]:
    batch: list[StagingScope] = []
    batch_bytes = 0
    for scope in scopes:
        size = sum(path.stat().st_size for log in scope.logs for path in log.paths)
        if batch and batch_bytes + size > BATCH_PARQUET_BYTES:
            yield batch
            batch, batch_bytes = [], 0
        batch.append(scope)
        batch_bytes += size
    if batch:
        yield batch
