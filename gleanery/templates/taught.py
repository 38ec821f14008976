"""Field templates learned from labelled pages, and their repair after the site changes."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

import orjson

from gleanery.errors import InputError
from gleanery.page.parse import Page
from gleanery.page.visible import shown_text
from gleanery.project.examples import TaughtColumn, load_examples, open_example, site_examples_path
from gleanery.project.partition import Partition
from gleanery.storage.hashing import hex_hash
from gleanery.templates import stored
from gleanery.templates.fields import FieldTemplate
from gleanery.templates.learning import FieldExample, learn_fields
from gleanery.templates.mentions import comparable
from gleanery.templates.relearning import KnownField, relearn
from gleanery.templates.text_nodes import TextNodes


def learn_from_file(path: Path, root: Path | None = None) -> tuple[FieldTemplate, list[str]]:
    """The template, and the names of all the fields that the file asks for."""
    labelled = load_examples(path)
    if not labelled:
        raise InputError(path, "has no examples. Write one line for each labelled page.")
    if root is None and not (path.parent / labelled[0].file).exists() and Path(labelled[0].file).exists():
        root = Path()
    examples = []
    for example in labelled:
        page = open_example(path, example, root)
        values = {name: texts for name, texts in example.values.items() if name not in example.columns}
        examples.append(FieldExample(page, {name: as_read(page, texts) for name, texts in values.items()}))
    template = learn_fields(examples)
    return template, list(dict.fromkeys(name for example in labelled for name in example.values))


def as_read(page: Page, values: Sequence[str]) -> list[str]:
    """The values with the decimal mark that a click on raised cents leaves out."""
    marked = {}
    for node in TextNodes(page).joined if any(map(str.isdecimal, "".join(values))) else ():
        if (shown := shown_text(node.element, page.view)) != node.text:
            marked[comparable(shown)] = node.text
    return [marked.get(comparable(value), value) for value in values]


@dataclass(frozen=True)
class TaughtFields:
    """The fields that people taught for a site, as one of its partitions reads them."""

    root: Path
    partition: Partition

    @property
    def has_lessons(self) -> bool:
        return bool(self._lesson)

    @cached_property
    def _path(self) -> Path:
        return site_examples_path(self.root, self.partition.site.name)

    @cached_property
    def _lesson(self) -> str:
        """A hash of the examples file, or nothing if there are no examples."""
        content = self._path.read_bytes().strip() if self._path.is_file() else b""
        return hex_hash(content, 16, "sha256") if content else ""

    @cached_property
    def _kept(self) -> dict[str, Any]:
        """The template that the last review stored. Changed examples discard all repairs."""
        kept = stored.load(self.partition, "taught") if self._lesson else None
        return kept if kept and kept["lesson"] == self._lesson else {"version": 1, "repairs": {}, "known": {}}

    @cached_property
    def _templates(self) -> tuple[FieldTemplate, FieldTemplate]:
        return learn_from_file(self._path)[0], FieldTemplate.from_stored(self._kept["repairs"])

    @cached_property
    def columns(self) -> list[tuple[str, TaughtColumn]]:
        return [one for example in load_examples(self._path) for one in example.columns.items()] if self._lesson else []

    @property
    def version(self) -> str:
        repairs = orjson.dumps(self._kept["repairs"])
        return self._lesson and f"{self._lesson}.{hex_hash(repairs, 8, 'sha256')}"

    def read(self, page: Page) -> dict[str, list[str]]:
        return self._templates[0].read(page) | self._templates[1].read(page) if self._lesson else {}

    def review(self, pages: Mapping[str, Page]) -> dict[str, str]:
        """Relearn the fields that most pages no longer yield, and return how each was found again, if it was."""
        if not self._lesson:
            return {}
        taught, repairs = self._templates
        read = {key: self.read(page) for key, page in pages.items()}
        lost = {}
        for name, values in self._kept["known"].items():
            still = [name in read[key] for key in values if key in read]
            if name in taught.fields and sum(still) < len(still) / 2:
                lost[name] = KnownField((repairs if name in repairs.fields else taught).label(name), values)
        relearned, found_by = relearn(
            lost, {k: page for k, page in pages.items() if any(k in f.values for f in lost.values())}
        )
        read = {key: values | relearned.read(pages[key]) for key, values in read.items()}
        known = {name: {key: values[name] for key, values in read.items() if name in values} for name in taught.fields}
        # A field that was not found again keeps its old values, and is reported until it is.
        known |= {name: dict(field.values) for name, field in lost.items() if name not in found_by}
        content = {
            "lesson": self._lesson,
            "version": self._kept["version"] + bool(found_by),
            "fields": taught.to_stored(),
            "repairs": self._kept["repairs"] | relearned.to_stored(),
            "known": known,
        }
        stored.save(self.partition, "taught", content)
        return {name: found_by.get(name, "") for name in lost}
