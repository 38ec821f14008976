"""The SQL models in `dbt_like_sql`: what each says of itself, without running or even rendering it."""

import re
from dataclasses import dataclass
from functools import cache
from graphlib import TopologicalSorter
from pathlib import Path

import dbt_like_sql

ROOT = Path(dbt_like_sql.__file__).parent
MACROS = ROOT / "macros"
STAGING = "staging"
QUALITY = "quality"
MODELS_CHECK = "models_built"
"""The one check of a publication that is not a SQL test."""

_REF = re.compile(r"""\bref\(\s*['"]([\w.]+)['"]""")
_IMPORT = re.compile(r"""{%-?\s*(?:from|import)\s+['"](.+?)['"]""")
_NOTE = re.compile(r"-- (\w+): (.*)")


@dataclass(frozen=True)
class SqlTest:
    """A query for the rows that break a promise."""

    name: str
    description: str
    template: str


@dataclass(frozen=True)
class Model:
    schema: str
    table: str
    description: str
    template: str
    refs: tuple[str, ...]
    """The tables that it reads, as `schema.table`, including those that its macros read."""
    comments: dict[str, str]
    is_view: bool
    tests: tuple[SqlTest, ...]

    @property
    def name(self) -> str:
        return f"{self.schema}.{self.table}"


@cache
def list_models() -> tuple[Model, ...]:
    """Every model, each after those that it reads."""
    folders = [ROOT / STAGING, *sorted((ROOT / "marts").iterdir())]
    paths = [path for folder in folders for path in sorted(folder.glob("*.sql")) if "." not in path.stem]
    models = {model.name: model for model in map(_read_model, paths)}
    order = TopologicalSorter({name: model.refs for name, model in models.items()}).static_order()
    return tuple(models[name] for name in order if name in models)


def model_named(name: str) -> Model:
    return next(model for model in list_models() if model.name == name)


def _read_model(path: Path) -> Model:
    schema, template = path.parent.name, path.read_text(encoding="utf-8")
    description, notes = _header(template)
    macros = "".join((MACROS / name).read_text(encoding="utf-8") for name in _IMPORT.findall(template))
    refs = tuple(dict.fromkeys(ref if "." in ref else f"{schema}.{ref}" for ref in _REF.findall(template + macros)))
    tests = []
    for test_path in sorted(path.parent.glob(f"{path.stem}.*.sql")):
        text = test_path.read_text(encoding="utf-8")
        tests.append(SqlTest(test_path.stem.replace(".", "_"), _header(text)[0], text))
    is_view = notes.pop("materialized", "") == "view"
    return Model(schema, path.stem, description, template, refs, notes, is_view, tuple(tests))


def _header(template: str) -> tuple[str, dict[str, str]]:
    """The first line says what a row is; the `-- name: text` lines after it describe columns."""
    first, *lines = template.splitlines()
    notes = (_NOTE.fullmatch(line) for line in lines)
    return first.removeprefix("--").strip(), {note[1]: note[2] for note in notes if note}
