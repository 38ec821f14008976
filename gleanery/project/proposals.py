"""The review queue: questions that the steps leave for a person."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path

from gleanery.project.decisions import Decision, DecisionKind, Verdict, subject_id
from gleanery.project.folder import Project
from gleanery.storage.derived import read_derived
from gleanery.storage.files import write_stored
from gleanery.storage.hashing import hex_hash
from gleanery.text.credentials import deeply_masked


@dataclass(frozen=True)
class Proposal:
    kind: DecisionKind
    subject: dict[str, str]
    question: str
    choice: dict[str, str] = field(default_factory=dict)
    """What accepting it decides."""
    confidence: float = 0.0
    evidence: list[str] = field(default_factory=list)
    samples: list[str] = field(default_factory=list)
    url: str = ""
    is_applied: bool = False
    """Sure enough to be in force already; rejecting it takes that back."""

    @property
    def id(self) -> str:
        return subject_id(self.kind, self.subject)

    def decide(self, verdict: Verdict, changes: Mapping[str, str] | None = None) -> Decision:
        choice = {**self.choice, **(changes or {})} if verdict == "accept" else {}
        return Decision(kind=self.kind, subject=self.subject, verdict=verdict, choice=choice)


def save_proposals(project: Project, source: str, proposals: Iterable[Proposal]) -> None:
    """Replace what one source, such as one step of one partition, proposed before."""
    write_stored(_path(project, source), list(map(_masked, proposals)))


def _masked(proposal: Proposal) -> Proposal:
    return replace(deeply_masked(proposal), subject=proposal.subject, choice=proposal.choice)


def are_proposals_saved(project: Project, source: str) -> bool:
    """False if the source's file is missing or damaged, so that its step has to do its work again."""
    return read_derived(_path(project, source)) is not None


def _path(project: Project, source: str) -> Path:
    return project.data / "proposals" / f"{hex_hash(source)}.json"


def pending_proposals(project: Project) -> list[Proposal]:
    """Undecided proposals: those not yet in force first, and the surest of them first."""
    decided = {decision.id for decision in project.decisions}
    paths = sorted((project.data / "proposals").glob("*.json"))
    stored = (_masked(Proposal(**item)) for path in paths for item in read_derived(path) or ())
    pending = {proposal.id: proposal for proposal in stored if proposal.id not in decided}
    return sorted(pending.values(), key=lambda proposal: (proposal.is_applied, -proposal.confidence, proposal.id))
