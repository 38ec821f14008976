"""Scopes: the sets of rows that are rewritten together, because nothing outside one affects it."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from hashlib import md5

from gleanery.domain.fusion import Verdicts
from gleanery.observations.log import Log
from gleanery.project.domain import Domain

# About 300,000 records. Small scopes share their queries up to this size, which keeps a batch in memory.
BATCH_PARQUET_BYTES = 20_000_000


@dataclass(frozen=True)
class Scope:
    """A city's partitions where the domain's sites are fused, and otherwise one partition."""

    domain: str
    city: str
    site: str | None
    logs: Sequence[Log] = ()

    @property
    def key(self) -> str:
        return f"{self.domain}/{self.city}/{self.site or ''}"

    @classmethod
    def from_key(cls, key: str) -> "Scope":
        domain, city, site = key.split("/")
        return cls(domain, city, site or None)

    def signature(self, verdicts: Verdicts) -> str:
        """Changes when its rows may."""
        states = [(log.version, log.manifest.seen_at, log.manifest.unseen) for log in self.logs]
        if len(self.logs) == 1:
            return digest(states)
        return digest(states, [log.manifest.priority for log in self.logs], sorted(verdicts.items()))


def digest(*parts: object) -> str:
    return md5(repr(parts).encode(), usedforsecurity=False).hexdigest()[:16]


def scopes_of(domain: Domain, logs: Sequence[Log]) -> list[Scope]:
    """Two shops' offers or two papers' articles are two things, however alike; only tables' records are fused."""
    groups = defaultdict(list)
    for log in logs:
        if log.manifest.domain == domain.name and log.paths:
            groups[log.manifest.city, None if domain.reader == "tables" else log.manifest.site].append(log)
    return [Scope(domain.name, city, site, group) for (city, site), group in groups.items()]


def batches(scopes: Sequence[Scope]) -> Iterator[list[Scope]]:
    batch: list[Scope] = []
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
