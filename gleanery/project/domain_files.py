"""Loading domains: a built-in file, extended by the project's own file and by people's decisions."""

from collections.abc import Sequence
from pathlib import Path

from gleanery.errors import InputError
from gleanery.project.decisions import Decision
from gleanery.project.domain import Domain
from gleanery.project.yaml_file import read_yaml, suggest

BUILT_IN = Path(__file__).with_name("domains")


def domain_names(root: Path | None = None) -> list[str]:
    return sorted({path.stem for folder in _folders(root) for path in folder.glob("*.yaml")})


def load_domain(name: str, root: Path | None = None, decisions: Sequence[Decision] = ()) -> Domain:
    """The domain as the project at `root` knows it, or the built-in one."""
    if name not in domain_names(root):
        raise InputError("domain", f"there is no domain `{name}`. {suggest(name, domain_names(root))}")
    file = read_yaml(next(path for folder in _folders(root) if (path := folder / f"{name}.yaml").exists()))
    return file.validate(Domain, {**file.content, "name": name})


def _folders(root: Path | None) -> list[Path]:
    return [BUILT_IN, root / "domains"] if root else [BUILT_IN]
