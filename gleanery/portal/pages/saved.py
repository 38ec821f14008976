"""The saved page that a value was read from."""

from collections.abc import Iterator
from contextlib import contextmanager

from starlette.responses import Response

from gleanery.crawl.reading import Snapshot
from gleanery.crawl.storage.export import masked_snapshot
from gleanery.crawl.store import FILE_NAME, SnapshotStore, open_store
from gleanery.portal.formats import path
from gleanery.portal.saved_page import saved_page
from gleanery.portal.translations import RequestError
from gleanery.portal.view import View
from gleanery.text.credentials import masked_bytes

_MAX_NEAR = 5


def saved(view: View) -> Response:
    with open_saved(view) as (_, snapshot):
        frame = view.changed(path("saved", view.part("city"), view.part("site"), snapshot.key, "frame"))
        return view.render("saved.html", snapshot=masked_snapshot(snapshot), frame=frame, text=view.query.text("text"))


def frame(view: View) -> Response:
    with open_saved(view) as (store, snapshot):
        page = saved_page(snapshot, store.saved_file, view.query.text("text"), view.query.texts("near")[:_MAX_NEAR])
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
