"""A partition's templates on disk, as indented JSON that a person can read."""

from collections.abc import Callable
from pathlib import Path
from typing import Any, Literal

import orjson

from gleanery.crawl.reading import NeededFiles, Snapshot
from gleanery.images.shown_page import shown_page
from gleanery.page.parse import Page, parse_page
from gleanery.project.partition import Partition
from gleanery.storage.derived import read_derived
from gleanery.storage.files import write_text

FORMAT = 1

Kind = Literal["pages", "taught"]
KINDS: tuple[Kind, ...] = ("pages", "taught")
Snapshots = Callable[[str], Snapshot | None]
"""A partition's saved pages, by their keys."""


def template_path(partition: Partition, kind: Kind) -> Path:
    return partition.folder / "templates" / f"{kind}.json"


def save(partition: Partition, kind: Kind, content: object) -> None:
    stored = orjson.dumps({"format": FORMAT, "content": content}, option=orjson.OPT_INDENT_2)
    write_text(template_path(partition, kind), stored.decode())


def load(partition: Partition, kind: Kind) -> Any:
    """What was saved, or None. A damaged file counts as none, since all of it can be learned again."""
    return read_derived(template_path(partition, kind), FORMAT)


def open_page(snapshot: Snapshot | None, snapshots: Snapshots) -> Page | None:
    """The parsed page, with the stylesheets and fonts that the crawl saved."""
    page = snapshot and parse_page(snapshot.body, snapshot.url, snapshot.content_type)
    files = NeededFiles(lambda request: snapshots(request.key))
    return shown_page(page, files.fetch) if isinstance(page, Page) else None
