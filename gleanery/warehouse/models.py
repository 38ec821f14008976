"""The SQL models in `dbt_like_sql`: what each says of itself, without running or even rendering it."""

import glob
import re
from dataclasses import dataclass, field
from functools import cache
from graphlib import TopologicalSorter
from itertools import takewhile
from pathlib import Path

import dbt_like_sql
from gleanery.project.user_files import read_text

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
    path: Path
    description: str
    template: str


@dataclass(frozen=True)
class Model:
    schema: str
    table: str
    path: Path
    description: str = ""
    template: str = ""
    refs: tuple[str, ...] = ()
    """The tables that it reads, as `schema.table`, including those that its macros read."""
    comments: dict[str, str] = field(default_factory=dict)
    is_view: bool = False
    tests: tuple[SqlTest, ...] = ()
    is_by_city: bool = False
    """A city's rows follow from that city's rows alone, so an update builds only the cities that changed."""
    error: str = ""
    """Why it cannot be built, where that is known before its SQL runs."""

    @property
    def name(self) -> str:
        return f"{self.schema}.{self.table}"


@cache
def list_models() -> tuple[Model, ...]:
    """Every model, each after those that it reads."""
    folders = [ROOT / STAGING, *sorted((ROOT / "marts").iterdir())]
    paths = [path for folder in folders for path in sorted(folder.glob("*.sql")) if "." not in path.stem]
    models = {model.name: model for model in map(read_model, paths)}
    order = TopologicalSorter({name: model.refs for name, model in models.items()}).static_order()
    return tuple(models[name] for name in order if name in models)


def model_named(name: str) -> Model:
    return next(model for model in list_models() if model.name == name)


def read_model(path: Path) -> Model:
    schema, template = path.parent.name, read_text(path)
    description, notes = _header(template)
    macros = "".join(read_text(MACROS / name) for name in _IMPORT.findall(template) if (MACROS / name).is_file())
    refs = tuple(dict.fromkeys(ref if "." in ref else f"{schema}.{ref}" for ref in _REF.findall(template + macros)))
    tests = []
    for test_path in sql_test_paths(path):
        text = read_text(test_path)
        tests.append(SqlTest(test_path.stem.replace(".", "_"), test_path, _header(text)[0] or test_path.stem, text))
    kind = notes.pop("materialized", "")
    return Model(
        schema, path.stem, path, description, template, refs, notes, kind == "view", tuple(tests), kind == "by_city"
    )


def sql_test_paths(model_path: Path) -> list[Path]:
    return sorted(model_path.parent.glob(f"{glob.escape(model_path.stem)}.*.sql"))


def line_of(template: str, text: str) -> int | None:
    """The number of the first line of SQL that holds the text."""
    lines = enumerate(template.split("\n"), 1)
    return next((number for number, line in lines if text in line.partition("--")[0]), None)


def _header(template: str) -> tuple[str, dict[str, str]]:
    """A first line that is a comment says what a row is; the `-- name: text` lines after it describe columns."""
    header = list(takewhile(lambda line: line.startswith("--"), template.split("\n")))
    description = header.pop(0)[2:].strip() if header and not header[0].startswith("-- materialized:") else ""
    return description, {note[1]: note[2].strip() for line in header if (note := _NOTE.fullmatch(line))}
