"""Adding many sites at once, from a sheet or an OPML file. Nothing is fetched."""

import re
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import NamedTuple
from urllib.parse import urlsplit

from lxml import etree

from gleanery.errors import InputError
from gleanery.project.names import MAX_NAME_LENGTH, checked_argument
from gleanery.project.sheets import RowPlace, read_sheet
from gleanery.project.site import ALL_CITIES, Site, check_url
from gleanery.project.site_files import add_start_url, planned_site, site_name_among, written_sites
from gleanery.project.user_files import read_bytes
from gleanery.text.credentials import masked

COLUMNS = {
    "url": ("网址", "起始网址", "网站地址", "链接", "start url", "link", "website", "地址", "address"),
    "name": ("名称", "网站名称", "站点名称", "网站", "站点", "site name", "site", "title"),
    "city": ("城市",),
    "domain": ("领域",),
}


class ListedSite(NamedTuple):
    place: RowPlace
    url: str
    domain: str
    name: str = ""
    city: str = ""
    title: str = ""
    """A feed's title, which becomes the name if no site has it."""
    home_url: str = ""
    """The website of a feed, whose articles may be on another host than the feed."""


class SiteList(NamedTuple):
    sites: list[ListedSite]
    notes: list[str]
    """Sentences that name what in the file is not used."""


class Added(NamedTuple):
    place: RowPlace
    site: str
    is_new: bool
    """False if the site had this start URL already."""


def read_site_list(path: Path, domain: str | None = None, city: str | None = None) -> SiteList:
    """`domain` and `city` are for the rows that give none. Feeds are news unless a domain is given."""
    raw = read_bytes(path)
    is_opml = path.suffix.lower() == ".opml" or b"<opml" in raw[:2_000].replace(b"\0", b"").lower()
    found = _feeds(path, raw, domain or "news", city or "") if is_opml else _rows(path, domain or "", city or "")
    if not found.sites:
        raise InputError(path, " ".join(["lists no site.", *found.notes]))
    return found


def add_sites(
    root: Path, path: Path, listed: Iterable[ListedSite], is_dry: bool = False
) -> Iterator[Added | InputError]:
    """Write each row's site file. A bad row gives its error, and stops no other. `path` is the list's file."""
    sites = written_sites(root)
    for row in listed:
        try:
            yield _add(root, row, sites, is_dry)
        except InputError as error:
            yield row.place.error(path, masked(error.cause))


def _add(root: Path, row: ListedSite, sites: dict[str, Site], is_dry: bool) -> Added:
    url = checked_argument("url", check_url, row.url)
    if not row.domain:
        raise InputError("domain", "has no domain. Fill in a column `domain`, or give --domain.")
    for site in sites.values():
        if site.domain == row.domain and url in site.start_urls.get(row.city or ALL_CITIES, ()):
            return Added(row.place, site.name, False)
    spellings = {name.casefold(): name for name in sites}  # one file on Windows and macOS
    title = re.sub(r"\W+", "-", row.title)[:MAX_NAME_LENGTH].strip("-")
    name = row.name or (title if title.casefold() not in spellings else "") or site_name_among(sites, url, row.domain)
    name = spellings.get(name.casefold(), name)
    site = planned_site(root, name, url, row.domain, row.city or None)
    if not is_dry:
        add_start_url(root, name, url, row.domain, row.city or None, _other_hosts(url, row.home_url))
    sites[name] = site
    return Added(row.place, name, True)


def _other_hosts(url: str, home_url: str) -> list[str]:
    try:
        host = urlsplit(check_url(home_url)).netloc.lower()
    except ValueError:
        return []
    return [] if host == urlsplit(url).netloc.lower() else [host]


def _rows(path: Path, domain: str, city: str) -> SiteList:
    sheet = read_sheet(path, COLUMNS, required=["url"])
    sites = [
        ListedSite(
            place,
            cells["url"],
            cells.get("domain", "").lower() or domain,
            cells.get("name", ""),
            cells.get("city") or city,
        )
        for place, cells, _ in sheet.rows
    ]
    unused = ", ".join(column for column in sheet.columns if column not in COLUMNS)
    return SiteList(sites, sheet.left_out + ([f"These columns are not used: {unused}."] if unused else []))


def _feeds(path: Path, raw: bytes, domain: str, city: str) -> SiteList:
    try:
        document = etree.fromstring(raw.lstrip(), etree.XMLParser(resolve_entities=False))
    except etree.XMLSyntaxError as error:
        raise InputError(path, f"is not valid OPML: {error.msg}. Export it again.", error.lineno) from None
    sites, folders = [], []
    for outline in document.iter("{*}outline"):
        given = {str(key).lower(): str(value).strip() for key, value in outline.items()}
        title, home_url = given.get("title") or given.get("text", ""), given.get("htmlurl", "")
        if url := given.get("xmlurl") or given.get("url") or home_url:
            place = RowPlace("", line if isinstance(line := outline.sourceline, int) else 0)
            sites.append(ListedSite(place, url, domain, city=city, title=title, home_url=home_url))
        else:
            folders.append(title)
    return SiteList(sites, [f"These folders are not kept: {', '.join(folders)}."] if folders else [])
