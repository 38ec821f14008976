"""Adding many sites at once, from a sheet or an OPML file. Nothing is fetched."""

import re
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import Literal, NamedTuple
from unicodedata import normalize
from urllib.parse import urlsplit

from lxml import etree

from gleanery.errors import InputError
from gleanery.messages import Message, sentences, worded
from gleanery.project.domain_files import domain_names, no_such_domain
from gleanery.project.groups import checked_groups, folder_group
from gleanery.project.names import MAX_NAME_LENGTH, checked_argument
from gleanery.project.sheets import RowPlace, read_sheet
from gleanery.project.site import ALL_CITIES, Site, check_url
from gleanery.project.site_files import adding_start_url, edited_site, site_name_among, written_sites
from gleanery.project.terms import plain_term
from gleanery.project.user_files import read_bytes
from gleanery.text.credentials import masked
from gleanery.text.normal import collapse

MAX_SITES = 5_000  # of one list, so that the wrong file is refused before it fills sites/
COLUMNS = {
    "url": ("网址", "起始网址", "网站地址", "链接", "start url", "link", "website", "地址", "address"),
    "name": ("名称", "网站名称", "站点名称", "网站", "站点", "site name", "site", "title"),
    "city": ("城市",),
    "domain": ("领域",),
    "group": ("分组", "组", "组别", "所属分组", "文件夹", "groups", "folder"),
}

RowOutcome = Literal["added", "grouped", "known", "refused"]
"""`grouped`: the site had this start URL already, and has a new group."""


class ListedSite(NamedTuple):
    place: RowPlace
    url: str
    domain: str
    name: str = ""
    city: str = ""
    groups: Sequence[str] = ()
    """As written: each text may list several."""
    title: str = ""
    """A feed's title, which becomes the name if no site has it."""
    home_url: str = ""
    """The website of a feed, whose articles may be on another host than the feed."""


class SiteList(NamedTuple):
    sites: list[ListedSite]
    notes: list[str]
    """Sentences that name what in the file is not used."""


class RowResult(NamedTuple):
    row: ListedSite
    outcome: RowOutcome
    site: str = ""
    groups: Sequence[str] = ()
    cause: str = ""
    """Why it was refused."""

    def sentence(self, is_dry: bool) -> str:
        """What became of a row that was not refused."""
        key = f"would_be_{self.outcome}" if is_dry and self.outcome != "known" else self.outcome
        return Message(f"site_lists.{key}", site=self.site)


def read_site_list(
    path: Path, domain: str | None = None, city: str | None = None, groups: Sequence[str] = ()
) -> SiteList:
    """`domain` and `city` are for the rows that give none, and `groups` for all. Feeds are news by default."""
    raw = read_bytes(path)
    is_opml = path.suffix.lower() == ".opml" or b"<opml" in raw[:2_000].replace(b"\0", b"").lower()
    rows, notes = _feeds(path, raw, domain or "news") if is_opml else _rows(path, domain or "")
    if not rows:
        raise InputError(path, sentences([Message("site_lists.empty"), *notes]))
    if len(rows) > MAX_SITES:
        raise InputError(path, Message("site_lists.too_many", count=len(rows), limit=MAX_SITES))
    return SiteList([row._replace(city=row.city or city or "", groups=[*row.groups, *groups]) for row in rows], notes)


def add_sites(root: Path, listed: Iterable[ListedSite], is_dry: bool = False) -> Iterator[RowResult]:
    """Write each row's site file. A bad row is refused, and stops no other."""
    sites = written_sites(root)
    domains = {worded(plain_term(name), "zh"): name for name in domain_names(root)}
    for row in listed:
        domain = domains.get(row.domain) or re.sub(r"[\s-]+", "_", row.domain.lower())
        try:
            yield _add(root, row._replace(domain=domain), sites, is_dry)
        except InputError as error:
            yield RowResult(row, "refused", cause=masked(error.cause))


def totals(results: Sequence[RowResult], is_dry: bool) -> str:
    added, refused = (sum(result.outcome == outcome for result in results) for outcome in ("added", "refused"))
    key = "site_lists.dry_totals" if is_dry else "site_lists.totals"
    return Message(key, added=added, known=len(results) - added - refused, refused=refused)


def _add(root: Path, row: ListedSite, sites: dict[str, Site], is_dry: bool) -> RowResult:
    """`sites` is kept up to date."""
    if not row.url:
        raise InputError("url", Message("site_lists.no_url"))
    url, groups = checked_argument("url", check_url, row.url), checked_groups(row.groups)
    if not row.domain:
        raise InputError("domain", Message("site_lists.no_domain"))
    if row.domain not in (domains := domain_names(root)):
        raise InputError("domain", no_such_domain(row.domain, list(map(plain_term, domains))))
    known = _site_starting_at(sites.values(), url, row)
    if known and set(groups) <= set(sites[known[0]].groups):
        return RowResult(row, "known", known[0], groups)
    name, url = known or (_site_name(sites, url, row), url)
    hosts = [] if known else _other_hosts(url, row.home_url)
    edit = adding_start_url(root, name, url, row.domain, row.city or None, hosts, groups)
    before, site = sites.get(name), edited_site(root, name, edit, is_dry)
    if before and is_dry:  # the file lacks what the earlier rows would have added
        cities = {city: before.start_urls.get(city, ()) + urls for city, urls in site.start_urls.items()}
        site = site.model_copy(update={"cities": before.start_urls | cities, "groups": before.groups + site.groups})
    sites[name] = site
    return RowResult(row, "grouped" if known else "added", name, groups)


def _site_starting_at(sites: Iterable[Site], url: str, row: ListedSite) -> tuple[str, str] | None:
    """The name of the site that has this start URL for the row's city, and the URL as its file spells it."""
    found = (
        (site.name, own)
        for site in sites
        if site.domain == row.domain
        for own in site.start_urls.get(row.city or ALL_CITIES, ())
        if own.rstrip("/") == url.rstrip("/")
    )
    return next(found, None)


def _site_name(sites: dict[str, Site], url: str, row: ListedSite) -> str:
    spellings = {name.casefold(): name for name in sites}  # one file on Windows and macOS
    title = re.sub(r"\W+", "-", row.title)[:MAX_NAME_LENGTH].strip("-")
    name = row.name or (title if title.casefold() not in spellings else "") or site_name_among(sites, url, row.domain)
    return spellings.get(name.casefold(), name)


def _other_hosts(url: str, home_url: str) -> list[str]:
    try:
        host = urlsplit(check_url(home_url)).netloc.lower()
    except ValueError:
        return []
    return [] if host == urlsplit(url).netloc.lower() else [host]


def _rows(path: Path, domain: str) -> SiteList:
    sheet = read_sheet(path, COLUMNS, required=["url"])
    sites = []
    for place, cells, _ in sheet.rows:
        own_domain, name, city = (_composed(cells.get(column, "")) for column in ("domain", "name", "city"))
        sites.append(ListedSite(place, cells["url"], own_domain or domain, name, city, [cells.get("group", "")]))
    unused = [column for column in sheet.columns if column not in COLUMNS]
    return SiteList(sites, sheet.left_out + ([Message("site_lists.unused", columns=unused)] if unused else []))


def _feeds(path: Path, raw: bytes, domain: str) -> SiteList:
    """The outlines around a feed, and its `category`, give its groups."""
    try:
        document = etree.fromstring(raw.lstrip(), etree.XMLParser(resolve_entities=False))
    except etree.XMLSyntaxError as error:
        raise InputError(path, Message("site_lists.bad_opml", detail=error.msg), error.lineno) from None
    sites, empty_folders = [], []
    for outline in document.iter("{*}outline"):
        given, title = _attributes(outline), _title(outline)
        home_url = given.get("htmlurl", "")
        url = given.get("xmlurl") or given.get("url") or ("" if len(outline) else home_url)
        if url or ("xmlurl" in given and not len(outline)):
            place = RowPlace("", line if isinstance(line := outline.sourceline, int) else 0)
            folders = reversed([_title(outer) for outer in outline.iterancestors("{*}outline")])
            groups = [folder_group(folders), given.get("category", "")]
            sites.append(ListedSite(place, url, domain, groups=groups, title=title, home_url=home_url))
        elif not len(outline):
            empty_folders.append(title)
    return SiteList(sites, [Message("site_lists.no_feed", titles=empty_folders)] if empty_folders else [])


def _attributes(outline: etree._Element) -> dict[str, str]:
    return {str(key).lower(): str(value).strip() for key, value in outline.items()}


def _title(outline: etree._Element) -> str:
    given = _attributes(outline)
    return _composed(given.get("title") or given.get("text", ""))


def _composed(text: str) -> str:
    """On one line, with each accent joined to its letter, as a name needs."""
    return collapse(normalize("NFC", text))
