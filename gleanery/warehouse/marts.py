"""The marts of one project: the built-in ones of its domains, and its own under `models/`."""

import re
from collections.abc import Collection, Iterator
from dataclasses import replace
from graphlib import CycleError, TopologicalSorter
from pathlib import Path

from gleanery.errors import InputError
from gleanery.messages import Message, term
from gleanery.project.domain import Domain
from gleanery.project.names import check_sql_name
from gleanery.project.yaml_file import suggest
from gleanery.warehouse.models import QUALITY, Model, line_of, list_models, read_model, sql_test_paths
from gleanery.warehouse.tables import SHARED_TABLES, entity_tables

FOLDER = "models"
"""Also the schema of a file there that can make no table, so that it still has a name to fail under."""

_TABLE_NAME = re.compile(r"\b(\w+)\"?\.\"?(\w+)\b")
_COMMENT = re.compile(r"--.*")


def project_marts(root: Path, domains: Collection[Domain]) -> list[Model]:
    """Every mart, each after those that it reads. One with a mistake has an `error`, and stops no other."""
    schemas = [*(domain.name for domain in domains), QUALITY]
    taken = {table.name for table in (*SHARED_TABLES, *(one for domain in domains for one in entity_tables(domain)))}
    # An entity of the project's own keeps its name, though a built-in mart has it.
    built_in = [model for model in list_models() if model.schema in schemas and model.name not in taken]
    taken |= {model.name for model in built_in}
    own = {model.name: model for model in _own_models(root / FOLDER, schemas, taken)}
    known = sorted({*taken, *own})
    return [*built_in, *_in_order({name: _with_checked_refs(model, known) for name, model in own.items()})]


def own_model_paths(root: Path) -> list[Path]:
    return _files(root / FOLDER)


def _files(folder: Path) -> list[Path]:
    """SQL files, with any that were saved as `.sql.txt`. Editors' hidden files and backups are not the user's."""
    paths = (path for path in folder.rglob("[!.#]*") if path.is_file() and not path.name.endswith(("~", ".bak")))
    return sorted(path for path in paths if ".sql" in path.name.lower())


def _own_models(folder: Path, schemas: list[str], taken: Collection[str]) -> Iterator[Model]:
    paths = _files(folder)
    tests = {test for path in paths for test in sql_test_paths(path)}
    for path in (path for path in paths if path not in tests):
        try:
            _check_place(path, folder, schemas, taken)
        except InputError as mistake:
            name = re.sub(r"\W", "_", str(path.relative_to(folder).with_suffix("")))
            yield Model(FOLDER, name, path, error=str(mistake))
            continue
        try:
            for test in sql_test_paths(path):
                _check_name(test, test.stem.partition(".")[2])
            yield read_model(path)
        except InputError as mistake:
            yield Model(path.parent.name, path.stem, path, error=str(mistake))


def _check_place(path: Path, folder: Path, schemas: list[str], taken: Collection[str]) -> None:
    if path.suffix != ".sql":
        raise InputError(path, Message("warehouse.not_sql"))
    if path.parent.parent != folder or path.parent.name not in schemas:
        places = [f"{FOLDER}/{schema}/" for schema in schemas]
        raise InputError(path, Message("warehouse.wrong_folder", folders=places))
    table, _, promise = path.stem.partition(".")
    if promise:
        raise InputError(path, Message("warehouse.lone_test", table=table))
    _check_name(path, table)
    if f"{path.parent.name}.{table}" in taken:
        raise InputError(path, Message("warehouse.table_taken", table=f"{path.parent.name}.{table}"))


def _check_name(path: Path, name: str) -> None:
    try:
        check_sql_name(name)
    except ValueError:
        raise InputError(path, Message("warehouse.bad_name", name=name)) from None


def _with_checked_refs(model: Model, known: list[str]) -> Model:
    """A table named without `ref()` counts too, or the mart would not follow its changes."""
    if unknown := next((ref for ref in model.refs if ref not in known), None):
        line = line_of(model.template, unknown.partition(".")[2])
        mistake = InputError(
            model.path, Message("warehouse.no_table", table=unknown, hint=suggest(unknown, known)), line
        )
        return replace(model, refs=(), error=str(mistake))
    named = (".".join(parts).lower() for parts in _TABLE_NAME.findall(_COMMENT.sub("", model.template)))
    return replace(model, refs=tuple(dict.fromkeys([*model.refs, *(name for name in named if name in known)])))


def _in_order(models: dict[str, Model]) -> list[Model]:
    while True:
        try:
            order = list(TopologicalSorter({name: model.refs for name, model in models.items()}).static_order())
        except CycleError as error:
            circle = error.args[1]
            chain = term(" reads ".join(reversed(circle)), " → ".join(reversed(circle)))
            for name in circle:
                mistake = InputError(models[name].path, Message("warehouse.circle", circle=chain))
                models[name] = replace(models[name], refs=(), error=str(mistake))
        else:
            return [models[name] for name in order if name in models]
