"""People's decisions: one small file each under `decisions/`. Deleting the file undoes it."""

import re
from collections.abc import Mapping
from datetime import datetime
from pathlib import Path
from typing import Literal, Self

from pydantic import Field, model_validator

from gleanery.errors import InputError, refuse_newer_format
from gleanery.messages import Message
from gleanery.project.yaml_file import Settings, read_yaml, yaml_paths, yaml_text
from gleanery.storage.files import write_text
from gleanery.storage.hashing import hex_hash

FORMAT = 1

DecisionKind = Literal["label", "attribute", "entity", "word", "merge", "match", "price", "drop", "block", "correction"]
Verdict = Literal["accept", "reject"]
_CORRECTION_SUBJECT = ("partition", "domain", "entity", "record", "attribute", "text", "since")


def subject_id(kind: DecisionKind, subject: Mapping[str, str]) -> str:
    """The id shared by a proposal and the decision that settles it."""
    return f"{kind}-{hex_hash(repr(sorted(subject.items())), 10)}"


class Decision(Settings):
    kind: DecisionKind
    subject: dict[str, str] = Field(description="What is decided: source ids, or a site, entity and label.")
    verdict: Verdict
    choice: dict[str, str] = Field({}, description="The accepted answer, such as an attribute's name and type.")

    @model_validator(mode="after")
    def _check_correction(self) -> Self:
        if self.kind == "correction":
            if missing := [key for key in _CORRECTION_SUBJECT if key not in self.subject]:
                raise ValueError(Message("decisions.no_subject", key=missing[0]))
            if datetime.fromisoformat(self.subject["since"]).tzinfo is None:
                raise ValueError(Message("decisions.no_offset"))
        return self

    @property
    def id(self) -> str:
        return subject_id(self.kind, self.subject)


def load_decisions(root: Path) -> tuple[Decision, ...]:
    paths: dict[str, Path] = {}
    decisions = []
    for path in yaml_paths(root / "decisions").values():
        decisions.append(_read(path))
        if (other := paths.setdefault(decisions[-1].id, path)) != path:
            raise InputError(path, Message("decisions.twice", other=other.name))
    return tuple(sorted(decisions, key=lambda decision: decision.id))


def save_decision(root: Path, decision: Decision) -> Path:
    """Store a decision in place of any earlier one on its subject."""
    path = decision_path(root, decision.id)
    write_text(path, yaml_text({"format": FORMAT, **decision.model_dump(exclude_defaults=True)}))
    return path


def undo_decision(root: Path, decision_id: str) -> bool:
    """Remove a decision, and say whether there was one."""
    path = _path_of(root, decision_id)
    if path:
        path.unlink()
    return path is not None


def decision_path(root: Path, decision_id: str) -> Path:
    """Where a decision is, or would be."""
    return _path_of(root, decision_id) or root / "decisions" / f"{decision_id}.yaml"


def _read(path: Path) -> Decision:
    file = read_yaml(path)
    if isinstance(file.content, dict) and str(found := file.content.pop("format", FORMAT)).isdecimal():
        refuse_newer_format(path, int(found), FORMAT)
    return file.validate(Decision)


def _path_of(root: Path, decision_id: str) -> Path | None:
    """A decision's file. It may have been renamed, so files that are not named like an id are searched too."""
    paths = yaml_paths(root / "decisions")
    renamed = (path for name, path in paths.items() if not re.fullmatch(r"[a-z]+-[0-9a-f]{10}", name))
    return paths.get(decision_id) or next((path for path in renamed if _read(path).id == decision_id), None)
