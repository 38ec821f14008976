"""The section that a page says it belongs to."""

import re
from collections.abc import Iterable

from gleanery.crawl.navigation.pager_controls import pager_label
from gleanery.page.metadata import Metadata
from gleanery.page.parse import Element
from gleanery.readers.articles.lines import Line, LineLayout, size_of
from gleanery.readers.articles.title import title_key
from gleanery.readers.articles.vocabulary import NewsVocabulary

MAX_NAME_SIZE = 30
MAX_LINES_SEARCHED = 400

_STEP = re.compile(r"\s*(?:-?[>›»＞→]+|\s[/\\|-]\s)\s*")
_ARROW = re.compile("[>›»＞→]")
_NAMED_CRUMB = re.compile(r"crumb|bread|position|location|(?<![a-z])(?:path|dqwz|mbx)", re.IGNORECASE)
_ENDING = re.compile(r"(?<=..)(?:频道|頻道|栏目|首页)$")
_SITE_ENDING = ("网", "網", "网站", "在线", "日报", "晚报", "政府", ".com", ".cn")


def find_section(layout: LineLayout, metadata: Metadata, title: str, end: int, words: NewsVocabulary) -> str:
    """The broadest subject in the breadcrumb before line `end`, or else the declared one."""
    declared = metadata.values("article:section", "ld:articlesection", "columnname", "section", "channel")
    site = metadata.first("og:site_name", "sitename")
    names = (*_breadcrumb(layout, end, words)[0][1:], *declared, *metadata.breadcrumb)
    return first_section((name for name in names if name != site and title_key(name) != title_key(title)), words)


def first_section(names: Iterable[str], words: NewsVocabulary) -> str:
    for name in names:
        name = _ENDING.sub("", name.strip(" [](){}【】>»+.…"))
        is_name = len(name) > 1 and size_of(name) <= MAX_NAME_SIZE and name[0].isalpha() and "：" not in name
        if is_name and not (name.lower() in words.not_section or name.endswith(_SITE_ENDING) or pager_label(name)):
            return name
    return ""


def breadcrumb_links(layout: LineLayout, end: int, words: NewsVocabulary) -> list[Element]:
    lines = _breadcrumb(layout, end, words)[1]
    return [link for link, _, number in layout.links if number in lines] if lines else []


def _breadcrumb(layout: LineLayout, end: int, words: NewsVocabulary) -> tuple[list[str], range]:
    """Its steps, the first of which is the site, and the numbers of its lines."""
    end = min(end, MAX_LINES_SEARCHED)
    for line in reversed(layout.lines[:end]):
        if _is_trail(line, words):
            steps = [step for step in _STEP.split(words.breadcrumb.sub("", line.text)) if step]
            return steps, range(line.number, line.number + 1)
    for box in layout.boxes:
        if box.start >= end:
            break
        if 0 < box.end - box.start <= 10 and _NAMED_CRUMB.search(box.element.get("class") or ""):
            steps = [text for link in box.element.iter("a") if (text := "".join(map(str, link.itertext())).strip())]
            if len(steps) > 1 and steps[0].lower() in words.not_section:
                return steps, range(box.start, box.end)
    return [], range(0)


def _is_trail(line: Line, words: NewsVocabulary) -> bool:
    if line.size > 300 or not _ARROW.search(line.text.rstrip(">›»＞→ ")):
        return False
    later = (step for step in _STEP.split(line.text)[1:] if step.lower() not in words.not_section)
    if any(label.says_page for label in map(pager_label, later) if label):  # 下一页>> 尾页
        return False
    return bool(line.link_size or words.breadcrumb.search(line.text))
