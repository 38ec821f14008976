"""Laying out a report's tables and charts as an Excel workbook, ready to read or print."""

import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass
from decimal import Decimal
from pathlib import Path
from typing import Any

from gleanery.reporting.declaration import SHEET_NAME_LETTERS, Chart, Column, Label, in_language
from gleanery.reporting.period import Period
from gleanery.warehouse.export import DATE_FORMATS, plain_text, write_cell, write_text

_NUMBER_FORMATS = {
    "plain": "General",
    "whole": "#,##0",
    "decimal": "#,##0.00",
    "percent": "0.0%",
    "change": "+#,##0;-#,##0;0",
    "percent_change": "+0.0%;-0.0%;0.0%",
}
_AXIS_FORMATS = {"percent": "0.0%", "percent_change": _NUMBER_FORMATS["percent_change"]}
_COLOURS = ("#2F6690", "#B5C4D1", "#D98E32", "#5B9A68")
_STYLES: dict[str, dict[str, object]] = {
    "title": {"bold": True, "font_size": 16, "font_color": _COLOURS[0]},
    "note": {"font_color": "#595959"},
    "header": {"bold": True, "font_color": "white", "bg_color": _COLOURS[0], "text_wrap": True, "valign": "vcenter"},
    "cell": {"bottom": 1, "bottom_color": "#E0E0E0"},
    "marked": {"bottom": 1, "bottom_color": "#E0E0E0", "bg_color": "#FCEFD0"},
}
_PERIOD = (
    "{0.since} to {0.until}, against {1.since} to {1.until}",
    "本期 {0.since} 至 {0.until}，上期 {1.since} 至 {1.until}",
)
_NO_ROWS = ("Nothing was recorded for this period.", "本期没有记录。")
_CUT = ("Texts that were cut to the length of a cell: {}.", "有 {} 处文字超出单元格容量，已截断。")
_NARROWEST, _WIDEST, _WIDTH_SAMPLE_ROWS = 12, 60, 200
_CHART_LINES, _CHART_PIXELS = 18, {"width": 900, "height": 340}
_HEADER_POINTS = 34
_A4 = 9


@dataclass(frozen=True)
class Table:
    """What one sheet shows."""

    title: Label
    notes: list[Label]
    columns: dict[str, Column]
    rows: Sequence[Sequence[Any]]
    charts: Sequence[Chart] = ()
    marked_rows: int = 0
    """How many of the first rows are highlighted."""


def write_workbook(path: Path, tables: Sequence[Table], period: Period, language: str) -> None:
    import xlsxwriter

    with path.open("wb") as file, xlsxwriter.Workbook(file, {"remove_timezone": True}) as book:
        writer = _SheetWriter(book, period, language)
        for table in tables:
            writer.add(table)


class _SheetWriter:
    def __init__(self, book: Any, period: Period, language: str) -> None:
        self.book, self.period, self.language = book, period, language
        self.styles = {name: book.add_format(style) for name, style in _STYLES.items()}

    def add(self, table: Table) -> None:
        """The title and notes, then the charts, then the rows."""
        sheet = self.book.add_worksheet(self._free_name(self._say(table.title)))
        sheet.hide_gridlines(2)
        sheet.set_landscape()
        sheet.set_paper(_A4)
        sheet.fit_to_pages(1, 0)
        write_text(sheet, 0, 0, self._say(table.title), self.styles["title"])
        notes = [self._say(_PERIOD).format(self.period, self.period.before)]
        notes += [line for note in table.notes for line in self._say(note).splitlines()]
        for line, note in enumerate(notes, 1):
            write_text(sheet, line, 0, note, self.styles["note"])
        charts, top = [chart for chart in table.charts if any(_figures(table, chart))], len(notes) + 2
        header = top + _CHART_LINES * len(charts)
        cut = sum(self._write_column(sheet, header, place, table) for place in range(len(table.columns)))
        if cut:
            write_text(sheet, top - 1, 0, self._say(_CUT).format(cut), self.styles["note"])
        sheet.set_row(header, _HEADER_POINTS)
        sheet.repeat_rows(header)
        if not table.rows:
            write_text(sheet, header + 1, 0, self._say(_NO_ROWS), self.styles["note"])
            return
        sheet.autofilter(header, 0, header + len(table.rows), len(table.columns) - 1)
        if not charts:
            sheet.freeze_panes(header + 1, 0)
        for number, chart in enumerate(charts):
            sheet.insert_chart(top + number * _CHART_LINES, 0, self._chart(sheet.name, header, table, chart))

    def _say(self, label: Label) -> str:
        return in_language(label, self.language)

    def _free_name(self, title: str) -> str:
        taken, name, number = {sheet.name.lower() for sheet in self.book.worksheets()}, title, 1
        while name.lower() in taken:
            number += 1
            name = f"{title[: SHEET_NAME_LETTERS - 4]} {number}"
        return name

    def _write_column(self, sheet: Any, header: int, place: int, table: Table) -> int:
        """Returns how many texts were too long for a cell."""
        column = list(table.columns.values())[place]
        words = {value: self._say(label) for value, label in column.words.items()}
        values = [words.get(plain_text(row[place]), row[place]) for row in table.rows]
        kind = next((type(value) for value in values if value is not None), str)
        shown = {"num_format": DATE_FORMATS.get(kind, _NUMBER_FORMATS[column.format])}
        aligned = {"align": "left" if column.format == "plain" else "right", "indent": 1}
        cell, marked = (self.book.add_format(_STYLES[name] | shown | aligned) for name in ("cell", "marked"))
        write_text(sheet, header, place, self._say(column.label), self.book.add_format(_STYLES["header"] | aligned))
        sample = values[:_WIDTH_SAMPLE_ROWS]
        texts = [f"{value:,.2f}" if isinstance(value, float) else plain_text(value) for value in sample]
        sheet.set_column(place, place, min(max([_NARROWEST, *map(_width, texts)]) + 3, _WIDEST))
        cut = 0
        for number, value in enumerate(values):
            line, style = header + 1 + number, marked if number < table.marked_rows else cell
            if value is None:
                sheet.write_blank(line, place, None, style)
            else:
                cut += not write_cell(sheet, line, place, value, style)
        return cut

    def _chart(self, sheet_name: str, header: int, table: Table, chart: Chart) -> Any:
        names, last = list(table.columns), header + len(_charted_rows(table, chart))

        def cells(*columns: str) -> list[object]:
            places = list(map(names.index, columns))
            return [sheet_name, header + 1, min(places), last, max(places)]

        drawn = self.book.add_chart({"type": chart.type})
        for number, name in enumerate(chart.values):
            colour = {"line" if chart.type == "line" else "fill": {"color": _COLOURS[number % len(_COLOURS)]}}
            series = {"name": [sheet_name, header, names.index(name)], "categories": cells(*chart.categories)}
            drawn.add_series(series | {"values": cells(name), "gap": 80} | colour)
        categories = {"label_position": "low", "reverse": chart.type == "bar", "text_axis": True}
        if shown := DATE_FORMATS.get(type(table.rows[0][names.index(chart.categories[0])])):
            categories["num_format"] = shown
        values: dict[str, object] = {
            "major_gridlines": {"visible": True, "line": {"color": "#E0E0E0"}},
            "line": {"none": True},
            "num_format": _AXIS_FORMATS.get(table.columns[chart.values[0]].format, "General"),
        }
        figures = [figure for figure in _figures(table, chart) if isinstance(figure, int | float | Decimal)]
        if chart.type != "line":  # Excel would start the bars above 0, where 20 looks three times 18
            values |= {"min": 0} if min(figures, default=0) >= 0 else {"max": 0} if max(figures) <= 0 else {}
        drawn.set_x_axis(values if chart.type == "bar" else categories)
        drawn.set_y_axis(categories if chart.type == "bar" else values)
        drawn.set_title({"name": self._say(chart.title), "name_font": {"size": 12}})
        drawn.set_legend({"position": "bottom"} if len(chart.values) > 1 else {"none": True})
        drawn.set_size(_CHART_PIXELS)
        return drawn


def _charted_rows(table: Table, chart: Chart) -> list[list[object]]:
    """The figures of the rows that a chart shows. A `bar` chart is a ranking, and ends with its last bar."""
    places = [list(table.columns).index(name) for name in chart.values]
    rows = [[row[place] for place in places] for row in table.rows[: chart.rows]]
    while chart.type == "bar" and rows and not any(rows[-1]):
        rows.pop()
    return rows


def _figures(table: Table, chart: Chart) -> list[object]:
    return [figure for row in _charted_rows(table, chart) for figure in row]


def _width(text: str) -> int:
    """In digits, of which a Chinese character takes two."""
    return sum(2 if unicodedata.east_asian_width(letter) in "WF" else 1 for letter in text[:_WIDEST])
