"""Detecting crawler traps: calendars, paths that extend themselves, and guesses that find nothing."""

from collections import Counter

from gleanery.crawl.reading import Link, PageKind, Reading, Role
from gleanery.crawl.run.frontier import FrontierEntry
from gleanery.messages import Message
from gleanery.page.addresses import url_shape

MAX_URL_LENGTH = 4000  # half of what common servers accept
MAX_REPEATS = 2  # `/news/news/` occurs on real sites; a third time is a relative link resolving under itself
MAX_BARREN_ALIKE = 6  # pages of one shape in a row, each without data and linked from another such page
MAX_BARREN_GUESSES = 300  # a large portal's menus, two levels deep


def extends_itself(url: str) -> bool:
    if len(url) > MAX_URL_LENGTH:
        return True
    parts = url.replace("?", "/").replace("&", "/").split("/")[3:]
    if len(parts) - len(set(parts)) < MAX_REPEATS:
        return False
    # Numbers and single letters repeat harmlessly, in dates, filters and hashed folders.
    return any(count > MAX_REPEATS and len(part) > 1 and not part.isdigit() for part, count in Counter(parts).items())


def is_fruitful(reading: Reading) -> bool:
    return (
        reading.kind is PageKind.DETAIL
        or reading.record_count > 0
        or any(link.role is Role.RECORD for link in reading.links)
        or (reading.kind is PageKind.LIST and any(reading.extraction.values()))
    )


def is_more_of_the_same(link: Link, page_url: str) -> bool:
    """Whether a link from a page without data is likely to lead to another like it."""
    if link.role in (Role.RECORD, Role.QUERY):
        return False
    return link.role is Role.PAGER or _trap_shape(link.request.url) == _trap_shape(page_url)


def _trap_shape(url: str) -> str:
    """A path that repeats one of its folders counts as the shape that it grew from."""
    host, path, parameters = url_shape(url, keep_words=True)
    return "/".join((host, *dict.fromkeys(path.split("/")), *parameters))


_BARREN_GUESSES = Message("crawl.barren_guesses", count=MAX_BARREN_GUESSES)
_BARREN_ALIKE = Message("crawl.barren_alike", count=MAX_BARREN_ALIKE)


class TrapDetector:
    """Counts the pages without data in one run."""

    def __init__(self) -> None:
        self._barren_alike: Counter[str] = Counter()
        self._barren_guesses = 0

    def why_cut(self, entry: FrontierEntry) -> str:
        if entry.role == Role.EXPLORE and self._barren_guesses >= MAX_BARREN_GUESSES:
            return _BARREN_GUESSES
        if entry.is_suspect and self._barren_alike[_family(entry)] >= MAX_BARREN_ALIKE:
            return _BARREN_ALIKE
        return ""

    def note(self, entry: FrontierEntry, has_fruit: bool) -> None:
        if has_fruit:
            self._barren_guesses = 0
            if self._barren_alike:
                self._barren_alike.pop(_family(entry), None)
            return
        self._barren_guesses += entry.role == Role.EXPLORE
        if entry.is_suspect:
            self._barren_alike[_family(entry)] += 1


def _family(entry: FrontierEntry) -> str:
    return entry.head if entry.role == Role.PAGER else f"{entry.owner} {_trap_shape(entry.request.url)}"
