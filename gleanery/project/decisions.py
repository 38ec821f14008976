"""People's decisions: one small file each under `decisions/`. Deleting the file undoes it."""

import io
from collections.abc import Mapping
from hashlib import md5
from pathlib import Path
from typing import Literal

from pydantic import Field
from ruamel.yaml import YAML

from gleanery.files import write_text
from gleanery.project.yaml_file import Settings, read_yaml

DecisionKind = Literal["label", "attribute", "entity", "merge", "match", "drop", "block"]
Verdict = Literal["accept", "reject"]


def subject_id(kind: DecisionKind, subject: Mapping[str, str]) -> str:
    """The id shared by a proposal and the decision that settles it."""
    digest = md5(repr(sorted(subject.items())).encode(), usedforsecurity=False).hexdigest()
    return f"{kind}-{digest[:10]}"


class Decision(Settings):
    kind: DecisionKind
    subject: dict[str, str] = Field(description="What is decided: source ids, or a site, entity and label.")
    verdict: Verdict
    choice: dict[str, str] = Field({}, description="The accepted answer, such as an attribute's name and type.")

    @property
    def id(self) -> str:
        return subject_id(self.kind, self.subject)


def load_decisions(root: Path) -> tuple[Decision, ...]:
    return tuple(read_yaml(path).validate(Decision) for path in _paths(root))


def save_decision(root: Path, decision: Decision) -> Path:
    """Store a decision in place of any earlier one on its subject."""
    text = io.StringIO()
    YAML().dump(decision.model_dump(exclude_defaults=True), text)
    path = _path_of(root, decision.id) or root / "decisions" / f"{decision.id}.yaml"
    write_text(path, text.getvalue())
    return path


def undo_decision(root: Path, decision_id: str) -> bool:
    """Remove a decision, and say whether there was one."""
    if path := _path_of(root, decision_id):
        path.unlink()
    return path is not None


def _paths(root: Path) -> list[Path]:
    return sorted((root / "decisions").glob("[!.]*.yaml"))


def _path_of(root: Path, decision_id: str) -> Path | None:
    """People may rename the files, so the likely name is only tried first."""
    paths = sorted(_paths(root), key=lambda path: path.stem != decision_id)
    return next((path for path in paths if read_yaml(path).validate(Decision).id == decision_id), None)
