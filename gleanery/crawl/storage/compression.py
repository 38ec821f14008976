"""Bodies and readings as compressed bytes."""

import json
import sqlite3
from typing import Any

import orjson
import zstandard

from gleanery.crawl.reading import Link, PageKind, PagerPosition, Reading, Role
from gleanery.crawl.request import Request
from gleanery.messages import from_column, to_column

LEVEL = 1  # against a dictionary, higher levels save little space for much more time
MAX_DICTIONARY_BYTES = 200_000  # holds the whole template of nearly any page
MIN_DICTIONARY_BYTES = 500  # an error page or a stub says nothing about its family

_ROLES = {role.value: role for role in Role}


def to_json(content: object) -> bytes:
    try:
        return orjson.dumps(content, default=str, option=orjson.OPT_NON_STR_KEYS)
    except TypeError:  # half a surrogate pair or a huge integer, out of a page's own JSON
        return json.dumps(content, default=str, ensure_ascii=False).encode(errors="replace")


class Compressor:
    """Pages of one family share a template, so the first of them is the dictionary for the rest. Nothing is trained."""

    def __init__(self, connection: sqlite3.Connection) -> None:
        self._connection = connection
        self._compressors = {"": zstandard.ZstdCompressor(LEVEL)}
        self._decompressors = {"": zstandard.ZstdDecompressor()}

    def pack_body(self, body: bytes, family: str) -> tuple[str, bytes]:
        """The dictionary's name, and the compressed body."""
        if len(body) < MIN_DICTIONARY_BYTES:
            family = ""
        if family not in self._compressors:
            sample = self._compressors[""].compress(body[:MAX_DICTIONARY_BYTES])
            self._connection.execute("insert or ignore into dictionaries values (?, ?)", (family, sample))
            self._compressors[family] = zstandard.ZstdCompressor(LEVEL, self._dictionary(family))
        return family, self._compressors[family].compress(body)

    def unpack_body(self, dictionary: str, packed: bytes) -> bytes:
        if dictionary not in self._decompressors:
            self._decompressors[dictionary] = zstandard.ZstdDecompressor(self._dictionary(dictionary))
        return self._decompressors[dictionary].decompress(packed)

    def pack_reading(self, reading: Reading) -> bytes:
        links = [
            (one.request.to_stored(), one.role, one.text, one.table, one.row, one.is_file) for one in reading.links
        ]
        files = [request.to_stored() for request in reading.files]
        rest = (reading.record_count, reading.stated_total, to_column(reading.note), reading.is_settled)
        stored = (reading.kind, links, reading.extraction, reading.fingerprint, files, *rest, *(reading.pager or ()))
        return self._compressors[""].compress(to_json(stored))

    def unpack_reading(self, packed: bytes) -> Reading:
        stored: list[Any] = orjson.loads(self._decompressors[""].decompress(packed))
        kind, links, extraction, fingerprint, files, count, total, note, is_settled, *position = stored
        links = [Link(Request.from_stored(request), _ROLES[role], *place) for request, role, *place in links]
        needed, pager = tuple(map(Request.from_stored, files)), PagerPosition(*position) if position else None
        kind, note = PageKind(kind), from_column(note)
        return Reading(kind, tuple(links), extraction, fingerprint, needed, count, total, note, is_settled, pager)

    def _dictionary(self, name: str) -> zstandard.ZstdCompressionDict:
        (packed,) = self._connection.execute("select content from dictionaries where name = ?", (name,)).fetchone()
        return zstandard.ZstdCompressionDict(self._decompressors[""].decompress(packed), zstandard.DICT_TYPE_RAWCONTENT)
