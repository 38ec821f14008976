"""Loading domains: a built-in file, extended by the project's own file and by people's decisions."""

from collections.abc import Sequence
from functools import cache
from pathlib import Path

from gleanery.errors import InputError
from gleanery.messages import Message
from gleanery.project.decisions import Decision, decision_path
from gleanery.project.domain import BUILT_IN, Domain
from gleanery.project.domain_changes import GROWTH_KINDS, Content, extended, with_decisions
from gleanery.project.yaml_file import YamlFile, read_shipped_yaml, read_yaml, suggest, yaml_paths


def domain_names(root: Path | None = None) -> list[str]:
    return sorted({*yaml_paths(BUILT_IN), *(yaml_paths(root / "domains") if root else ())})


def load_domain(name: str, root: Path | None = None, decisions: Sequence[Decision] = ()) -> Domain:
    """The domain as the project at `root` knows it, or the built-in one."""
    if name not in domain_names(root):
        raise InputError("domain", no_such_domain(name, domain_names(root)))
    own_path = yaml_paths(root / "domains").get(name) if root else None
    file = read_yaml(own_path) if own_path else _built_in(name)
    if not isinstance(file.content, dict):
        raise file.error([], Message("domain_file.not_a_mapping"))
    if "name" in file.content:
        raise file.error(["name"], Message("domain_file.named_by_file"))
    base = _built_in(name).content if own_path and name in domain_names() else {}
    content = extended(base, file.content) | {"name": name}
    own = [one for one in decisions if one.kind in GROWTH_KINDS and one.subject.get("domain") == name]
    return _with_decisions(file, content, own, root or Path()) if own else file.validate(Domain, content)


def no_such_domain(name: str, known: Sequence[str]) -> str:
    return Message("domain_file.unknown", name=name, hint=suggest(name, known))


@cache
def _built_in(name: str) -> YamlFile:
    return read_shipped_yaml(BUILT_IN / f"{name}.yaml")


def _with_decisions(file: YamlFile, content: Content, decisions: Sequence[Decision], root: Path) -> Domain:
    """The file may refine what a decision added, so the two are checked together, and apart only to find a fault."""
    try:
        return file.validate(Domain, with_decisions(content, decisions))
    except (InputError, AttributeError, TypeError) as error:  # the last two: a file too misshapen to add to
        fault = error
    file.validate(Domain, content)
    for suspect in decisions:
        try:
            file.validate(Domain, with_decisions(content, [other for other in decisions if other is not suspect]))
        except InputError:
            continue
        cause = fault.cause if isinstance(fault, InputError) else str(fault)
        raise InputError(decision_path(root, suspect.id), Message("growth.faulty_decision", cause=cause))
    raise fault
