"""The largest files that are read. A city's longest price list has some 20,000 rows on 500 pages."""

import io
import zipfile
from pathlib import Path

from gleanery.errors import InputError
from gleanery.messages import Message

MAX_UNPACKED_BYTES = 200_000_000
MAX_SHEET_AREA = 50_000_000
"""Rows times columns up to a sheet's furthest cell, all of which the workbook library holds in memory."""
MAX_SPARSE_AREA = 2_000_000
"""The same for a sheet that is over 99% empty, which takes about 100 MB at this size."""
MAX_CELLS = 1_000_000
"""Filled cells in a file whose tables are looked for."""
MAX_PDF_PAGES = 2_000


def open_archive(source: Path | str, raw: bytes) -> zipfile.ZipFile:
    """An xlsx or docx file as the zip archive that it is, unless it unpacks to too much."""
    archive = zipfile.ZipFile(io.BytesIO(raw))
    if sum(member.file_size for member in archive.infolist()) > MAX_UNPACKED_BYTES:
        raise InputError(source, Message("documents.too_large", max_unpacked_bytes=MAX_UNPACKED_BYTES))
    return archive


def check_cell_count(source: Path | str, count: int, limit: int = MAX_CELLS) -> None:
    if count > limit:
        raise InputError(source, Message("documents.too_many_cells", limit=limit))
