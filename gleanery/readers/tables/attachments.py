"""The reading of a snapshot that is a file and not a page."""

from gleanery.crawl.reading import NO_GRID, Extraction, PageKind, Reading, Snapshot
from gleanery.errors import InputError
from gleanery.messages import Message, clauses, has_key
from gleanery.omissions import collecting_omissions
from gleanery.page.fingerprint import data_fingerprint
from gleanery.project.domain import Domain
from gleanery.readers.tables.table_finder import TableFinder
from gleanery.tables.documents import read_document
from gleanery.tables.model import WebTable
from gleanery.tables.pictures import GRIDLESS_PAGE, picture_extension
from gleanery.tables.vocabulary import vocabulary_of

MAX_NAMED_DOUBTS = 5


def read_attachment(snapshot: Snapshot, domain: Domain, finder: TableFinder) -> Reading:
    """A file that cannot be read, or read whole, has omissions that say why."""
    with collecting_omissions() as omissions:
        try:
            tables = read_document(snapshot.url, snapshot.body, vocabulary_of(domain))
        except InputError as error:
            tables = []
            omissions.append(Message("reading.file", cause=error.cause))
    matches = zip(tables, finder.matches(tables), strict=True)
    data = [table for table, match in matches if match.entity or not domain.entities]
    omissions += _doubts([doubt for table in data for doubt in table.doubts])
    if not data and picture_extension(snapshot.body) and any(map(_lacks_header, tables)):
        omissions.append(Message("reading.no_header"))
    is_list = any(table.kind != "detail" for table in data)
    note = Message("reading.in_picture", finding=NO_GRID) if picture_extension(snapshot.body) and not tables else ""
    if not is_list and has_key(omissions, GRIDLESS_PAGE):  # it may be a letter or a permit
        omissions = [one for one in omissions if not has_key(one, GRIDLESS_PAGE)]
        note = Message("reading.on_scans", finding=NO_GRID)
    if omissions and not data:
        return Reading(PageKind.UNREADABLE, note=clauses(omissions), omissions=tuple(omissions))
    return Reading(
        PageKind.LIST if is_list else PageKind.DETAIL if data else PageKind.OTHER,
        extraction=Extraction(tables=[table.to_stored() for table in tables]) if tables else Extraction(),
        fingerprint=data_fingerprint([(one.name, one.labels, one.sections, one.rows) for one in tables]),
        record_count=sum(len(table.rows) for table in data if table.kind != "detail"),
        note=note,
        omissions=tuple(omissions),
    )


def _doubts(doubts: list[str]) -> list[str]:
    more = len(doubts) - MAX_NAMED_DOUBTS
    rest = [Message("reading.more_doubts", count=more)] if more > 0 else []
    return [*doubts[:MAX_NAMED_DOUBTS], *rest]


def _lacks_header(table: WebTable) -> bool:
    """Whether the table begins with values, as the later parts of a list that was cut into pictures do."""
    return not table.labels or sum(label[:1].isdecimal() for label in table.labels) > 1
