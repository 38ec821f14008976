"""Exporting snapshots as a folder of files or as WARC."""

import mimetypes
from collections.abc import Iterable, Iterator
from dataclasses import replace
from http.client import responses
from io import BytesIO
from pathlib import Path

import orjson

from gleanery.crawl.http.request_builder import body_of
from gleanery.crawl.http.scope import split_url
from gleanery.crawl.reading import Snapshot
from gleanery.crawl.store import SnapshotStore
from gleanery.storage.files import replacing
from gleanery.text.credentials import deeply_masked, masked, masked_bytes

INDEX_NAME = "index.jsonl"


def kept_snapshots(store: SnapshotStore, includes_history: bool) -> Iterator[Snapshot]:
    """Each page's latest version, or all versions, as far as they are not pruned, with credentials masked."""
    rows = store.connection.execute(
        "select id, case when id = version_id then pages.fetched_at end from versions join pages using (key) "
        "where ? or id = version_id order by id",
        (includes_history,),
    )
    return map(
        masked_snapshot, filter(None, (store.version(version_id, fetched_at) for version_id, fetched_at in rows))
    )


def masked_snapshot(snapshot: Snapshot) -> Snapshot:
    """A snapshot to show or hand on, without the credentials that a site file has typed out."""
    is_text = not snapshot.content_type.startswith(("image/", "font/")) and b"\0" not in snapshot.body[:1024]
    body = masked_bytes(snapshot.body) if is_text else snapshot.body
    return replace(snapshot, url=masked(snapshot.url), request=deeply_masked(snapshot.request), body=body)


def write_folder(snapshots: Iterable[Snapshot], folder: Path) -> int:
    """One file per page, named by its request's MD5, and an index of their addresses and times."""
    count = 0
    with replacing(folder / INDEX_NAME) as scratch, scratch.open("wb") as index:
        for snapshot in snapshots:
            suffix = mimetypes.guess_extension(snapshot.content_type.partition(";")[0].strip()) or ".html"
            (folder / (name := snapshot.key + suffix)).write_bytes(snapshot.body)
            facts = {field: getattr(snapshot, field) for field in ("url", "content_type", "fetched_at", "changed_at")}
            line = {"file": name, "method": snapshot.request.method, **facts}
            index.write(orjson.dumps(line, option=orjson.OPT_APPEND_NEWLINE))
            count += 1
    return count


def write_warc(snapshots: Iterable[Snapshot], path: Path) -> int:
    """A request and a response record per snapshot. Bodies are decompressed, and no cookie or secret is in them."""
    from warcio.statusandheaders import StatusAndHeaders
    from warcio.warcwriter import WARCWriter

    count = 0
    with replacing(path) as scratch, scratch.open("wb") as file:
        writer = WARCWriter(file, gzip=path.suffix == ".gz")
        writer.write_record(writer.create_warcinfo_record(path.name, {"software": "Gleanery"}))
        for snapshot in snapshots:
            if (split := split_url(snapshot.url)) is None:
                continue
            (origin, target), method = split, snapshot.request.method
            posted, posted_type = (b"", "") if method == "GET" else body_of(snapshot.request)
            asked = [("Host", origin.authority), *_body_headers(posted, posted_type)]
            status = f"{snapshot.status} {responses.get(snapshot.status, 'OK')}"
            heads = (
                StatusAndHeaders(f"{method} {target} HTTP/1.1", asked, is_http_request=True),
                StatusAndHeaders(status, _body_headers(snapshot.body, snapshot.content_type), "HTTP/1.1"),
            )
            records = [
                writer.create_warc_record(
                    f"{origin}{target}",
                    kind,
                    BytesIO(body),
                    len(body),
                    warc_headers_dict={"WARC-Date": f"{snapshot.fetched_at:%Y-%m-%dT%H:%M:%SZ}"},
                    http_headers=head,
                )
                for kind, body, head in zip(("request", "response"), (posted, snapshot.body), heads, strict=True)
            ]
            writer.write_request_response_pair(*records)
            count += 1
    return count


def _body_headers(body: bytes, content_type: str) -> list[tuple[str, str]]:
    typed = [("Content-Type", content_type)] if content_type and content_type.isprintable() else []
    return [*typed, ("Content-Length", str(len(body)))]
