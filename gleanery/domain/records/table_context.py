"""Writing into a table what holds for its rows but stands outside them: a unit, a day, or an outer row's values."""

import re
from collections.abc import Sequence
from functools import lru_cache

from gleanery.domain.columns.matcher import TableMatcher
from gleanery.domain.columns.value_fit import fits, sample
from gleanery.project.domain import Attribute, Domain
from gleanery.tables.model import WebTable
from gleanery.text.dates import find_moments
from gleanery.text.normal import has_han, label_key
from gleanery.text.pairs import inline_pairs

_SCALE = r"(?:[十百千]?万|[千亿])?"
_AREA = rf"{_SCALE}(?:平方米|平米|㎡|m[2²]|平方公里|平方英尺|公顷|亩|sq\.? ?(?:ft|feet|m))"
_MONEY = rf"{_SCALE}(?:美|港|欧|日)?(?<!单)元|\b(?:thousand|million|billion)s?\b"
_UNIT = re.compile(
    rf"(?P<rate>(?:{_MONEY}) ?[/／每] ?(?:{_AREA}|[平月年]))|(?P<money>{_MONEY})|(?P<area>{_AREA})", re.I
)
_UNIT_CELL = re.compile(rf"[(（\[]?(?:单位[:：])?(?:{_UNIT.pattern}|[套户层%万])(?:/套)?[)）\]]?", re.I)
_STATES_UNITS = re.compile(r"单位|[(（]|\bin\b|\bunits?:", re.I)
_MORE_LETTERS = re.compile(r"(?![计为和及]|人民币)[\u4e00-\u9fff]")
_CLAUSE_END = re.compile(r"[,，;；。]")
# Such a date says how fresh the table is, or begins a period. It is not the day of the rows.
_NOT_THE_DAY = re.compile(r"截[至止]|更新|打印|查询|以[来后前]|[日号]起|\b(?:as of|updated|since|until)\b", re.I)


class TableContext:
    """Completes one site's tables before they are matched. Rows keep their numbers, because links refer to them."""

    def __init__(self, domain: Domain, matcher: TableMatcher) -> None:
        self._domain, self._matcher = domain, matcher

    def complete(self, table: WebTable, context_entity: str | None, unknown_outer: WebTable | None) -> None:
        """`unknown_outer` is the table in whose rows this one is nested, if it holds no entity."""
        if table.kind == "detail" or not table.labels:
            return
        _lift_units_row(table.labels, table.rows)
        if unknown_outer and unknown_outer.labels:
            for column, label in enumerate(unknown_outer.labels):
                cells = [unknown_outer.rows[row][column] for row in table.parent_rows]
                self._add_column(table, context_entity, label, cells, is_of_group=True)
        texts = [text for text in (table.name, *table.notes) if text]
        if notes := [text for text in texts if _STATES_UNITS.search(text) and _UNIT.search(text)]:
            self._apply_units(table, context_entity, notes)
        if any(map(_day_in, {*table.sections, *texts})):
            self._apply_day(table, context_entity, texts)

    def _apply_units(self, table: WebTable, context_entity: str | None, notes: Sequence[str]) -> None:
        """Give a note's units to the columns that state none, unless their values would then be out of bounds."""
        labels = list(table.labels or ())
        for index, column in enumerate(self._matcher.match(table, context_entity).columns):
            if column.entity and column.attribute and column.label and not _UNIT.search(column.label):
                attribute = self._domain.entities[column.entity].attributes[column.attribute]
                stated = (f"{column.label}({unit})" for unit in _units_for(attribute, column.label, notes))
                texts = sample(table.rows, index)
                labels[index] = next((one for one in stated if fits(attribute, one, texts)), column.label)
        table.labels = labels

    def _apply_day(self, table: WebTable, context_entity: str | None, titles: Sequence[str]) -> None:
        """Add a column of the heading's day: for a date in a key, or else for the attribute that "date" would fill."""
        columns = self._matcher.match(table, context_entity).columns
        shown = {column.attribute for column in columns} | {label_key(column.label) for column in columns}
        if not shown.isdisjoint(("日期", "date")):
            return
        keys = [(name, entity.attributes[name]) for entity in self._domain.entities.values() for name in entity.key[0]]
        labels = [next(iter(one.labels), name) for name, one in keys if one.type == "date" and name not in shown]
        if not labels:
            labels = ["日期" if has_han("".join(table.labels or ())) else "date"]
            titles = [title for title in titles if not inline_pairs(title)]  # 日期：… is as often the page's clock
        if (day := next(filter(None, map(_day_in, titles)), "")) or any(map(_day_in, set(table.sections))):
            cells = [_day_in(title) or day for title in table.sections] or [day] * len(table.rows)
            self._add_column(table, context_entity, labels[0], cells)

    def _add_column(
        self, table: WebTable, context_entity: str | None, label: str, cells: Sequence[str], is_of_group: bool = False
    ) -> None:
        """Add a column if an attribute takes it. `is_of_group` keeps a group's totals out of its members."""
        labels, rows = table.labels or [], table.rows
        if not label or label in labels:
            return
        table.labels, table.rows = [*labels, label], [[*row, cell] for row, cell in zip(rows, cells, strict=True)]
        match = self._matcher.match(table, context_entity)
        added = match.columns[-1]
        if added.entity and added.attribute and not added.is_guess:
            entity = self._domain.entities[added.entity]
            is_amount = entity.attributes[added.attribute].type in ("integer", "decimal", "area", "money")
            if not (is_of_group and is_amount) or any(added.attribute in key for key in entity.key):
                return
        elif not self._domain.entities:  # a new domain's proposal should offer it
            return
        table.labels, table.rows = labels, rows


def _lift_units_row(labels: list[str], rows: list[list[str]]) -> None:
    """Move a first row that holds only units, such as (㎡) and (万元), into the labels."""
    cells = {index: cell for index, cell in enumerate(rows[0]) if cell.strip("-—/ ") and cell != labels[index]}
    if any(map(_UNIT_CELL.fullmatch, cells.values())) and all(
        _UNIT_CELL.fullmatch(cell) or cell == "单位" for cell in cells.values()
    ):
        for index, cell in cells.items():
            if cell != "单位":
                labels[index] += f"({cell.strip('(（[)）]')})"
        rows[0] = [""] * len(labels)


def _units_for(attribute: Attribute, label: str, notes: Sequence[str]) -> list[str]:
    """The notes' units that suit an attribute, first those in a clause that names its column."""
    is_rate = "/" in (attribute.unit or "")
    kinds = {"area": ["area"], "money": ["rate", "money"] if is_rate else ["money"]}.get(attribute.type, [])
    if attribute.type == "money" and not attribute.unit:
        kinds = ["money", "rate"]
    clauses = [clause for note in notes for clause in _CLAUSE_END.split(note)]
    clauses.sort(key=lambda clause: label not in clause)
    units = [found for clause in clauses for found in _UNIT.finditer(clause)]
    # A number before it makes it a value, as in 均价1.2万元, and more letters after it a name, as in 开元置业.
    stated = [
        found
        for found in units
        if not found.string[: found.start()].rstrip()[-1:].isdigit()
        and not _MORE_LETTERS.match(found.string, found.end())
    ]
    return next((same[:1] for kind in kinds if (same := [found[0] for found in stated if found[kind]])), [])


@lru_cache(maxsize=1024)
def _day_in(title: str) -> str:
    """The one full date that a heading names, as written."""
    moments = [] if _NOT_THE_DAY.search(title) or not any(map(str.isdigit, title)) else find_moments(title, None)
    return title[moments[0].start : moments[0].end] if len(moments) == 1 else ""
