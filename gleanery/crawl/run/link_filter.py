"""Which of a page's links the crawl follows."""

from gleanery.crawl.http.scope import CrawlScope
from gleanery.crawl.reading import Reading, Role
from gleanery.crawl.run.frontier import FrontierEntry
from gleanery.crawl.run.traps import extends_itself, is_more_of_the_same

_FREE = (Role.PAGER, Role.PART)
_ORDER = {Role.PART: 0, Role.RECORD: 1, Role.PAGER: 2, Role.QUERY: 3, Role.SECTION: 4, Role.START: 4, Role.EXPLORE: 5}


def entries_to_follow(
    page: FrontierEntry, url: str, reading: Reading, has_fruit: bool, scope: CrawlScope, max_depth: int
) -> list[FrontierEntry]:
    """One entry per address. A page's records come before its pager, so a long list never fills the queue."""
    is_exploring = page.is_exploring and not reading.shows_data
    entries: dict[str, FrontierEntry] = {}
    links = (link for link in reading.links if link.role is not Role.FILTER)
    for link in sorted(links, key=lambda link: _ORDER[link.role]):
        request, role = link.request, link.role
        depth = page.depth + (role not in _FREE)
        if depth > max_depth or (role is Role.EXPLORE and not is_exploring) or not scope.holds(request.url):
            continue
        if (key := request.key) in entries or extends_itself(request.url):
            continue
        is_suspect = not has_fruit and is_more_of_the_same(link, url)
        owner = key if role is Role.RECORD and link.row is not None else page.owner
        head = page.head if role is Role.PAGER else key
        entries[key] = FrontierEntry(request, role, depth, is_exploring, is_suspect, owner, head, url, link.is_file)
    return list(entries.values())
