"""Which of a page's links lead to files of the domain's data, judged by their text and their place."""

import re
from collections.abc import Iterator
from dataclasses import replace
from functools import lru_cache
from itertools import islice
from typing import NamedTuple
from urllib.parse import unquote, urlsplit

from gleanery.crawl.navigation.clicks import Clicker
from gleanery.crawl.navigation.pager_controls import turns_pages
from gleanery.crawl.reading import Link, Role
from gleanery.crawl.request import Request
from gleanery.page.links import elements_with, link_text
from gleanery.page.parse import Element
from gleanery.project.navigation_settings import LinkSettings
from gleanery.readers.tables.analysed_page import AnalysedPage
from gleanery.readers.tables.link_words import DETAILS, is_action
from gleanery.readers.tables.page_pictures import PICTURE_NAME, page_pictures
from gleanery.text.normal import collapse, label_key

_SPREADSHEETS = ("xlsx", "xlsm", "xls", "csv", "et", "ods")
# The last few are fetched only to be named as unread.
_EXTENSIONS = "|".join((*_SPREADSHEETS, "pdf|docx?|wps|rtf|ofd|zip|rar|7z"))
_FILE = re.compile(rf"\.({_EXTENSIONS})(?![\w./-])", re.IGNORECASE)
_PLAIN_FILE = re.compile(rf"(?:https?:)?[\w./-]*\.({_EXTENSIONS})", re.IGNORECASE)
# These search every link of every page, and are several times quicker on lower-cased text than with IGNORECASE.
_SERVES_FILES = re.compile(r"download|attach|file(?<!profile)|export")
_NAMES_FILE = rf"\.(?:{_EXTENSIONS})\b|下载|附件|导出|download|attach"
_MAY_HAVE_FILES = re.compile(_NAMES_FILE.encode())
_FILE_SIGNS = re.compile(f"{_NAMES_FILE}|{_SERVES_FILES.pattern}")
_EXPORT = re.compile(r"导出|export", re.IGNORECASE)
_FETCH_WORDS = re.compile(
    r"(?:点击|点此)?(?:下载|导出)|附件\s*[\d一二三四五]?[:：.、]?|download|attachments?|export", re.I
)
_FILLER = re.compile(r"\([^()]*[km]b?\)|(?<![a-z])(?:excel|pdf|word|here)(?![a-z])|文件|[a-f\d_-]{6,}", re.IGNORECASE)
_LIST = re.compile(
    r"清单|明细|一览|名单|名录|台账|(?:汇总|统计|价格?|备案|公示)表|价目|价格(?:备案|公示)|备案价|\b(?:list|schedule|register)\b",
    re.IGNORECASE,
)
_PAPERWORK = re.compile(
    r"图[纸片]?(?![\u4e00-\u9fff])|(?:合同|申请[表书]?|承诺书|说明书|办法|规定)$|范本|模板|样[表本]|示范文本|须知|指南|材料|收费"
    r"|\b(?:form|template|brochure|plans?|contract|guide|terms)\b",
    re.IGNORECASE,
)
_MAX_CAPTION_LENGTH = 100
_EMBEDDING = ("iframe", "embed", "object")


class _Spot(NamedTuple):
    """A link's place in a table."""

    label: str
    table: int | None
    row: int | None
    """None unless the row is a record of its own."""


_NO_SPOT = _Spot("", None, None)


def attachment_links(analysed: AnalysedPage, followed: list[Link], settings: LinkSettings) -> list[Link]:
    """A file in a record's row belongs to that record, and any other to what the page is about.

    `followed` are the links chosen so far. One of those that turns out to be a file is read as one anyway.
    """
    if not _MAY_HAVE_FILES.search(analysed.clicker.page.lowered):
        return []
    spots, links = _spots(analysed), {}
    keys, led_on = {link.request.key for link in followed}, {(link.table, link.row) for link in followed}
    sections = {link.request.key: link for link in followed if link.role is Role.SECTION}
    for element, text in _possible_files(analysed):
        spot = spots.get(element, _NO_SPOT)
        is_sole_link = spot.row is not None and (spot.table, spot.row) not in led_on
        own, plain = _gist(text), _plain_extension(element)
        if own and plain and not _suggests_data(analysed, element, own, plain, spot, is_sole_link):
            continue  # as most are, before their address is worked out
        if (file := _file_behind(analysed.clicker, element, text)) is None:
            continue
        request, extension = file
        if (
            settings.ignores(request.url, text)
            or request.key in links
            or (request.key in keys and request.key not in sections and not extension)
        ):
            continue
        if spot.row is None and analysed.has_rows and _EXPORT.search(text):
            continue  # the rows that the page shows
        caption = next(filter(None, map(_gist, _captions(element, request, spot.label))), "")
        if _suggests_data(analysed, element, caption, extension, spot, is_sole_link):
            text = caption if analysed.words.mentions_record(caption) else ""
            link = Link(request, Role.RECORD, text, spot.table, spot.row)
            # Without an extension it may yet be a page, so it keeps the role that it has.
            links[request.key] = replace(link if extension else sections.get(request.key, link), is_file=True)
    return list(links.values())


def picture_links(analysed: AnalysedPage, followed: list[Link], settings: LinkSettings) -> list[Link]:
    """Pictures that are called a list, or that stand where a page's missing list belongs. Most others are photos."""
    if analysed.describes_leaf or any(_is_last_child(analysed, entity) for _, entity in analysed.known):
        return []
    pictures = list(page_pictures(analysed.clicker))
    spots = _spots(analysed) if pictures else {}
    links: dict[str, Link] = {}
    has_children = any(analysed.domain.entities[leaf].parent in analysed.subjects for leaf in analysed.leaves)
    lacks_list = has_children and not analysed.has_rows and not followed
    for element, request in pictures:
        if settings.ignores(request.url, link_text(element)):
            continue
        spot = spots.get(element, _NO_SPOT)
        captions = (_gist(PICTURE_NAME.sub("", text)) for text in _captions(element, request, spot.label))
        caption = next(filter(None, captions), "")
        is_named = _names_list(analysed, caption) or _names_list(analysed, spot.label)
        is_ornament = urlsplit(request.url).path.lower().endswith(".gif")
        if not is_named and (is_ornament or _PAPERWORK.search(caption) or spot.row is not None):
            continue
        is_own = urlsplit(request.url).netloc == urlsplit(analysed.clicker.page.url).netloc
        headings = _headings(element)[: 1 if analysed.has_rows else None]
        is_named = is_named or any(_names_list(analysed, heading) for heading in headings)
        if is_named or (lacks_list and is_own):
            text = caption if analysed.words.mentions_record(caption) else ""
            links.setdefault(request.key, Link(request, Role.RECORD, text, spot.table, spot.row, is_file=is_named))
    return list(links.values())


def _is_last_child(analysed: AnalysedPage, entity: str) -> bool:
    return entity in analysed.leaves and analysed.domain.entities[entity].parent is not None


def _names_list(analysed: AnalysedPage, text: str) -> bool:
    """Stricter than `_names_records`, since a photograph is named after its building too."""
    entity = analysed.words.entity_in(text)
    if "材料" in text or _PAPERWORK.search(re.sub("(?<=[表单价])图片?", "", text)):
        return False
    if entity and _is_last_child(analysed, entity):
        return True
    is_about_others = entity is not None and analysed.words.is_table_name(text)  # 楼盘列表, over the projects' photos
    return bool(_LIST.search(text)) and not is_about_others and _names_records(analysed, text)


def _spots(analysed: AnalysedPage) -> dict[Element, _Spot]:
    return {
        anchor.element: _Spot(
            table.labels[anchor.column] if table.labels else "",
            *((index, anchor.row) if index in analysed.sets else (None, None)),
        )
        for index, table in enumerate(analysed.tables)
        for anchor in table.anchors
    }


def _possible_files(analysed: AnalysedPage) -> Iterator[tuple[Element, str]]:
    """The links and viewers that speak of a file in their text or attributes, each with its text."""
    for element in elements_with(analysed.clicker.page.root, ("a", *_EMBEDDING), ("onclick", "data-href", "data-url")):
        text = link_text(element)
        if _FILE_SIGNS.search(" ".join(map(str, (text, *element.values()))).lower()):
            yield element, text


def _plain_extension(element: Element) -> str:
    """The extension that a plain link's address ends in; empty for any other link."""
    found = None if element.get("onclick") else _PLAIN_FILE.fullmatch(element.get("href", ""))
    return found[1].lower() if found else ""


def _file_behind(clicker: Clicker, element: Element, text: str) -> tuple[Request, str] | None:
    """The request for what may be a file, with the file's extension if its text or address shows one."""
    if turns_pages(element):
        return None
    if element.tag in _EMBEDDING:
        address = element.get("src") or element.get("data") or ""
        request = clicker.open(unquote(address.partition("?file=")[2]) or address)  # a viewer names its file
    else:
        request = clicker.click(element)
    if request is None or request.key == clicker.request.key or is_action("", request.url):
        return None
    path = unquote(urlsplit(request.url)._replace(netloc="").geturl())
    if found := _FILE.search(f"{path} {text} {element.get('download', '')} {element.get('title', '')}"):
        return request, found[1].lower()
    is_served = not PICTURE_NAME.search(path) and (_FETCH_WORDS.search(text) or _SERVES_FILES.search(path.lower()))
    return (request, "") if is_served else None


def _captions(element: Element, request: Request, label: str) -> Iterator[str]:
    """What says most about a link comes first: its text, its label, the words beside it, the file's name."""
    yield link_text(element)
    yield element.get("title") or element.get("download") or ""
    if label:
        yield "" if label_key(label) in ("操作", "action", "actions") else label
    else:
        before = element.getprevious()
        for holder in islice(element.iterancestors(), 1):
            text = collapse((holder.text if before is None else before.tail) or element.tail or "")
            yield text if len(text) <= _MAX_CAPTION_LENGTH else ""
    name = unquote(request.url).rpartition("/")[2].rpartition("=")[2]
    yield "" if name.isascii() and not _LIST.search(name.replace("_", " ")) else name.replace("_", " ")


@lru_cache(maxsize=4096)
def _gist(text: str) -> str:
    """The text without an extension, a size, or words such as 下载 and 附件1."""
    text = _FILLER.sub("", _FETCH_WORDS.sub("", _FILE.sub("", text))).strip(" :：()（）[]【】")
    is_empty = not any(map(str.isalpha, text.replace("#", "号"))) or re.fullmatch(
        "(?:点击)?(?:查看|预览|详情)|view", text, re.I
    )
    return "" if is_empty else text


def _suggests_data(
    analysed: AnalysedPage, element: Element, caption: str, extension: str, spot: _Spot, is_sole_link: bool
) -> bool:
    if _PAPERWORK.search(caption):
        return False
    if _names_records(analysed, caption) or (spot.label and _names_records(analysed, spot.label)):
        return True
    entity = None if spot.table is None else analysed.matches[spot.table].entity
    is_spreadsheet = extension in _SPREADSHEETS
    if is_spreadsheet and (entity or analysed.subjects or analysed.is_start):
        return True
    if not extension or (caption and not DETAILS.fullmatch(label_key(caption)) and not is_spreadsheet):
        return False
    if entity:
        return is_sole_link and entity not in analysed.leaves
    return any(_names_records(analysed, heading) for heading in _headings(element))


def _names_records(analysed: AnalysedPage, text: str) -> bool:
    """Whether a text names many records. A permit's own scan does not, and nor does a project's brochure."""
    entity, is_list = analysed.words.entity_in(text), _LIST.search(text) is not None
    if analysed.words.record_named(text) or (entity and analysed.domain.entities[entity].parent):
        return True
    return is_list and bool(entity or analysed.data or analysed.words.mentions_record(text) or "价" in text)


def _headings(element: Element) -> list[str]:
    """The nearest heading above a link, the page's main heading and its title."""
    paths = ("preceding::*[self::h1 or self::h2 or self::h3 or self::h4][1]", "(//h1)[1]", "//title")
    texts = (collapse(str(element.xpath(f"string({path})"))) for path in paths)
    return [text for text in texts if len(text) <= _MAX_CAPTION_LENGTH and not _PAPERWORK.search(text)]
