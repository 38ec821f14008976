"""The saved page that a value was read from."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import PurePosixPath
from urllib.parse import quote, unquote, urlsplit

from starlette.responses import Response

from gleanery.crawl.reading import Snapshot
from gleanery.crawl.storage.export import masked_snapshot
from gleanery.crawl.store import FILE_NAME, SnapshotStore, open_store
from gleanery.documents.formats import extension_of
from gleanery.documents.grid import Place
from gleanery.portal.formats import path
from gleanery.portal.request_error import RequestError
from gleanery.portal.saved_file import file_markup
from gleanery.portal.saved_page import framed, saved_page
from gleanery.portal.saved_picture import picture_markup
from gleanery.portal.view import View
from gleanery.tables.documents import is_file
from gleanery.tables.model import WebTable
from gleanery.tables.pictures import picture_extension
from gleanery.text.credentials import masked_bytes
from gleanery.warehouse.file_places import file_tables

_MAX_NEAR = 5


def saved(view: View) -> Response:
    with open_saved(view) as (store, snapshot):
        frame = view.changed(path("saved", view.part("city"), view.part("site"), snapshot.key, "frame"))
        tables = file_tables(store, snapshot.key)
        place = _asked_place(view, tables)
        return view.render(
            "saved.html",
            snapshot=masked_snapshot(snapshot),
            frame=frame,
            text=view.query.text("text"),
            place=place,
            is_picture=bool(picture_extension(snapshot.body) or (place and place.box)),
            is_file=bool(tables or is_file(snapshot.body)),
        )


def file(view: View) -> Response:
    """A saved attachment as the site sent it, only ever as a download."""
    with open_saved(view) as (store, snapshot):
        if not (is_file(snapshot.body) or file_tables(store, snapshot.key)):
            raise RequestError(404, "errors.no_snapshot")
    name = PurePosixPath(unquote(urlsplit(masked_snapshot(snapshot).url).path)).stem or "attachment"
    name += picture_extension(snapshot.body) or extension_of(snapshot.body)
    disposition = f"attachment; filename*=UTF-8''{quote(name, safe='')}"
    return Response(snapshot.body, media_type="application/octet-stream", headers={"Content-Disposition": disposition})


def _asked_place(view: View, tables: list[WebTable]) -> Place | None:
    asked = view.query.text("place")
    is_known = asked and any(asked in row for table in tables for row in table.places)
    return Place.from_stored(asked) if is_known else None


def frame(view: View) -> Response:
    with open_saved(view) as (store, snapshot):
        text, near = view.query.text("text"), view.query.texts("near")[:_MAX_NEAR]
        if (tables := file_tables(store, snapshot.key)) or is_file(snapshot.body):
            picture = picture_markup(snapshot.body, _asked_place(view, tables) or Place())
            page = framed(picture or file_markup(tables, view.query.text("place"), text, near))
        else:
            page = saved_page(snapshot, store.saved_file, text, near)
    page.body = masked_bytes(bytes(page.body))  # afterwards, since a stylesheet is found by its whole address
    page.headers["content-length"] = str(len(page.body))
    return page


@contextmanager
def open_saved(view: View) -> Iterator[tuple[SnapshotStore, Snapshot]]:
    """The snapshot that the path's `city`, `site` and `key` name."""
    partition = view.project.partitions.get(f"{view.part('city')}/{view.part('site')}")
    if partition is None or not (partition.folder / FILE_NAME).exists():
        raise RequestError(404, "errors.no_snapshot")
    with open_store(partition) as store:
        if (snapshot := store.snapshot(view.part("key"))) is None:
            raise RequestError(404, "errors.no_snapshot")
        yield store, snapshot
