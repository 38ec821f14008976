"""Turning a model's template into SQL, and noting what that SQL reads."""

import re
import traceback
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path

from jinja2 import Environment, FileSystemLoader, StrictUndefined, Template

from gleanery.errors import InputError
from gleanery.observations.log import ObservationLog
from gleanery.observations.parquet import is_sound_parquet, to_json
from gleanery.observations.sql import identifier, is_in, literal, read_parquet
from gleanery.project.domain import Domain
from gleanery.text.credentials import deeply_masked
from gleanery.warehouse.models import MACROS

_ENVIRONMENT = Environment(
    loader=FileSystemLoader(MACROS), undefined=StrictUndefined, trim_blocks=True, lstrip_blocks=True
)
_ENVIRONMENT.filters.update(name=identifier, text=literal)


def table_name(name: str) -> str:
    """`schema.table`, quoted."""
    return ".".join(map(identifier, name.split(".")))


def city_rows(name: str, cities: Iterable[str]) -> str:
    """A subquery of some cities' rows of `schema.table`."""
    return f"(from {table_name(name)} where {is_in('city', cities)})"


@cache
def _compile(template: str) -> Template:
    return _ENVIRONMENT.from_string(template)


def render(template: str, **names: object) -> str:
    return _compile(template).render(names).strip().removesuffix(";")


@dataclass
class MartRenderer:
    """Renders one mart or test. Afterwards `tables` and `files` hold its inputs."""

    schema: str
    data: Path
    logs: Sequence[ObservationLog]
    reports: Mapping[str, Sequence[Mapping[str, object]]]
    domains: Mapping[str, Domain]
    tables: list[str] = field(default_factory=list)
    files: list[Path] = field(default_factory=list)
    damaged: list[Path] = field(default_factory=list)

    def render(self, template: str, path: Path) -> str:
        """Raises `InputError` with the line of `path` at which the template is wrong."""
        names = {"ref": self._ref, "source": self._source, "site_source": self._site_source, "report": self._report}
        try:
            return render(template, **names, words=self._words)
        except Exception as error:  # a template is a program, and may raise anything
            frames = traceback.extract_tb(error.__traceback__)
            lines = [frame.lineno for frame in frames if frame.filename in ("<template>", "<unknown>")]
            raise InputError(path, f"{type(error).__name__}: {error}", next(iter(lines), None)) from None

    def _ref(self, name: str) -> str:
        self.tables.append(name if "." in name else f"{self.schema}.{name}")
        return table_name(self.tables[-1])

    def _words(self, name: str) -> str:
        """A regular expression, as SQL text, for any word in this list of the domain file's `words`."""
        return literal("(?i)" + "|".join(map(re.escape, self.domains[self.schema].words[name])))

    def _source(self, pattern: str, /, **columns: str) -> str:
        """Parquet files under `data/`."""
        paths = self._sound(sorted(self.data.glob(pattern)))
        return read_parquet(paths, columns)

    def _site_source(self, name: str, /, **columns: str) -> str:
        """The Parquet file of this name in each partition's folder, with `city` and `site`."""
        paths = self._sound([path for log in self.logs if (path := log.partition_folder / name).exists()])
        place = "parse_path(filename)[-3] as city, parse_path(filename)[-2] as site"
        return f"(select {place}, * exclude (filename) from {read_parquet(paths, columns, with_filename=True)})"

    def _sound(self, paths: Sequence[Path]) -> list[Path]:
        """Leave damaged files out, so that one of them does not stop the whole warehouse."""
        sound: list[Path] = []
        for path in paths:
            (sound if is_sound_parquet(path) else self.damaged).append(path)
        self.files += sound
        return sound

    def _report(self, name: str, /, **columns: str) -> str:
        """Rows that the pipeline keeps about itself."""
        rows = [{column: deeply_masked(row.get(column)) for column in columns} for row in self.reports[name]]
        typed = f"from_json({literal(to_json(rows).decode())}, {literal(to_json([columns]).decode())})"
        return f"(select {', '.join(map(identifier, columns))} from (select unnest({typed}, max_depth := 2)))"
