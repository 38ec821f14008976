"""Which controls may be clicked: a pager, a row's way to its details, a tab, and a query's search button.

A control is clicked only if it is known to be one of these. Each gets a step, its name in a path of clicks.
"""

import re
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass
from urllib.parse import urlsplit

from gleanery.crawl.chromium.screen import Cell, ScreenTable

NEXT, SEARCH, SCROLL = "next", "search", "scroll"
MAX_TABS, MAX_ROW_CONTROLS = 8, 3

_ACTS = re.compile(
    r"删|移除|清[空除]|保存|提交|确[定认]|修改|编辑|新[增建]|添加|加入|购买|下单|支付|付款|结算|认购|预[约订定]|报名|申[请报]"
    r"|登[录陆]|注[册销]|退出|撤[销回]|作废|取消|审[核批]|发布|[上下]架|[启停禁]用|锁定|收藏|关注|订阅|点赞|投[票诉]|举报|导[入出]"
    r"|[上下][传载]|重置|发送|(?<![a-z])(?:del(?:ete)?|remove|clear|save|submit|confirm|edit|update|add|create|buy|order"
    r"|pay|cart|checkout|(?:log|sign)[ _-]?(?:in|out|on|off|up)|register|cancel|approve|publish|(?:un)?subscribe|vote"
    r"|import|export|upload|download|reset|send)(?![a-z])",
    re.I,
)
_NEXT = re.compile(
    r"(?:下一?页|后一?页|next(?: page)?|(?:点击)?(?:加载|显示|查看)更多|(?:load|show) more)[ >›»]*", re.I
)
_ARROW = re.compile(r"[>›❯]")
_SEARCH = re.compile(r"查询|搜索|检索|search", re.I)
_OPENS = re.compile(
    r"(?:点击)?(?:查看|浏览|进入).{0,6}|.{0,6}(?:详情|详细|明细|信息|列表|[盘控览]表)|楼[栋幢盘]|房[源屋间]"
    r"|(?:view|show|open)(?: \w+)?|details?|more",
    re.I,
)
_SECTION = re.compile(r".{1,8}(?:信息|列表|公示|情况|详情|明细|查询|[盘控览]表)")


@dataclass(frozen=True)
class Control:
    element: int
    text: str
    cell: int | None = None
    title: str = ""
    classes: str = ""
    href: str = ""
    neighbours: str = ""
    """The text around a short control."""
    is_tab: bool = False
    is_disabled: bool = False

    @property
    def name(self) -> str:
        """Its text or else its tooltip. Buttons often space out two Chinese characters."""
        text = " ".join(re.sub(r"[\ue000-\uf8ff]", "", self.text).split()) or self.title
        return text if text.isascii() else text.replace(" ", "")

    def leaves(self, url: str) -> bool:
        """Whether it is an ordinary link to another document than `url`."""
        return bool(self.href) and self.href.partition("#")[0] != url.partition("#")[0]


def safe_controls(
    controls: Sequence[Control], tables: Sequence[ScreenTable], page_number: int, seen_tabs: Collection[str] = ()
) -> dict[str, Control]:
    """By step: `next`, `search`, `tab2`, and `row0-3-1` for the second control in the first table's fourth row."""
    harmless = [control for control in controls if not control.is_disabled and not _may_act(control)]
    steps = {
        f"row{table}-{row}-{place}": control
        for table, shown in enumerate(tables)
        for row, place, control in _row_controls(shown, harmless)
    }
    in_rows = {cell.element for table in tables for row in table.cells for cell in row}
    free = [control for control in harmless if control.cell not in in_rows]
    if following := _next(free, page_number):
        steps[NEXT] = following
    if search := next((control for control in free if _SEARCH.fullmatch(control.name)), None):
        steps[SEARCH] = search
    tabs = [one for one in free if (one.is_tab or _SECTION.fullmatch(one.name)) and one.name not in seen_tabs]
    return steps | {f"tab{index}": tab for index, tab in enumerate(tabs[:MAX_TABS])}


def unclicked_names(
    controls: Sequence[Control], tables: Sequence[ScreenTable], steps: Mapping[str, Control]
) -> list[list[str]]:
    """For each table, the names of its rows' controls that are left alone, although they may lead to data."""
    clicked = {control.element for control in steps.values()}
    left = [
        one
        for one in controls
        if one.element not in clicked and not one.is_disabled and (not _may_act(one) or _SECTION.fullmatch(one.name))
    ]
    cells = [{cell.element for row in table.cells for cell in row} for table in tables]
    return [list(dict.fromkeys(one.name or "an icon" for one in left if one.cell in own)) for own in cells]


def _may_act(control: Control) -> bool:
    address = urlsplit(control.href)
    return bool(_ACTS.search(f"{control.name} {control.title} {address.path} {address.query} {address.fragment}"))


def _next(controls: Sequence[Control], page_number: int) -> Control | None:
    """A word for it, the next number among others, or an arrow, which may be only an icon."""
    named = [one for one in controls if _NEXT.fullmatch(one.name) or _NEXT.fullmatch(one.title)]
    numbered = [one for one in controls if one.name == str(page_number + 1) and str(page_number) in one.neighbours]
    arrows = [
        one
        for one in controls
        if re.search(r"\d", one.neighbours) and (_ARROW.fullmatch(one.name) or (not one.name and "next" in one.classes))
    ]
    return next(iter(named or numbered or arrows), None)


def _row_controls(table: ScreenTable, controls: Sequence[Control]) -> Iterator[tuple[int, int, Control]]:
    """Controls that promise details, or that are the record's name; failing those, a row that is clickable itself."""
    by_cell: dict[int | None, list[Control]] = {}
    for control in controls:
        by_cell.setdefault(control.cell, []).append(control)
    for row, cells in enumerate(table.cells):
        found = [
            control
            for column, cell in enumerate(cells)
            for control in by_cell.get(cell.element, ())
            if _OPENS.fullmatch(control.name) or (control.text == cell.text and _holds_names(table, column))
        ] or _whole_row(cells)
        for place, control in enumerate(found[:MAX_ROW_CONTROLS]):
            yield row, place, control


def _holds_names(table: ScreenTable, column: int) -> bool:
    """A column of buttons repeats a word or two, where names differ from row to row."""
    texts = [row[column].text for row in table.cells]
    if len(texts) < 3:
        return bool(re.search(r"名称?$|号$|[栋幢]$|标题|name|title", table.labels[column], re.I))
    return all(texts) and len(set(texts)) > max(2, len(texts) / 2)


def _whole_row(cells: Sequence[Cell]) -> list[Control]:
    pointers = [Control(cell.element, cell.text, cell.element) for cell in cells if cell.is_pointer and cell.text]
    return [control for control in pointers if not _may_act(control)][:1] if len(pointers) > 1 else []
