"""Making a report: choosing its sites and days, running each sheet's SQL, and writing the workbook."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import date
from itertools import islice
from pathlib import Path

import duckdb

from gleanery.errors import GleaneryError, InputError
from gleanery.messages import Message, sentences
from gleanery.project.folder import Project
from gleanery.project.names import OneOrMore, several
from gleanery.project.yaml_file import suggest
from gleanery.reporting.declaration import FOLDER, Column, Label, read_report, report_paths
from gleanery.reporting.period import Period, choose_period
from gleanery.reporting.sources import Source, list_sources, sources_table
from gleanery.reporting.workbook import Table, write_workbook
from gleanery.warehouse.export import replacing_output
from gleanery.warehouse.reading import check_query, connect, run_query

MAX_ROWS = 50_000

_CUT = (f"Only the first {MAX_ROWS:,} rows are shown.", f"仅列出前 {MAX_ROWS:,} 行。")
_ALL_CITIES = ("This sheet covers all cities.", "本表包含全部城市。")


@dataclass(frozen=True)
class ReportResult:
    period: Period
    sheets: int
    warnings: list[str]


def write_report(
    project: Project,
    path: Path,
    *,
    city: OneOrMore = None,
    domain: OneOrMore = None,
    since: date | None = None,
    until: date | None = None,
    language: str = "en",
) -> ReportResult:
    """Write the sheet of sources, then each domain's sheets. An earlier file is replaced only by a whole one."""
    if path.suffix.lower() != ".xlsx":
        raise InputError(path, "a report is a workbook, so its name ends in .xlsx.")
    files = report_paths(project)
    with connect(project) as connection:
        known = list_sources(project, connection)
        chosen = _having(_having(known, "domain", several(domain)), "city", several(city))
        domains = sorted({source.domain for source in chosen})
        warnings: list[str] = [
            Message("reports.none", name=name, folder=FOLDER) for name in domains if name not in files
        ]
        if not (sources := [source for source in chosen if source.domain in files]):
            raise InputError("domain", sentences(warnings) or Message("reports.no_sites"))
        if not (days := [source.crawled_at.date() for source in sources if source.crawled_at]):
            raise GleaneryError(Message("reports.no_data"))
        period = choose_period(since, until, max(days))
        tables = [first := sources_table(project, sources, period)]
        for name in (name for name in domains if name in files):
            cities = {source.city for source in sources if source.domain == name}
            is_narrowed = any(source.domain == name and source.city not in cities for source in known)
            tables += _tables(connection, files[name], period, sorted(cities), is_narrowed)
    with replacing_output(path) as scratch:
        write_workbook(scratch, tables, period, language)
    used = {source.domain for source in known}
    warnings += [
        f"{file} was not used: no site has the domain `{name}`."
        for name, file in files.items()
        if name not in used and file.parent == project.root / FOLDER
    ]
    warnings += [f"The sheet `{one.title[0]}` has more rows. {_CUT[0]}" for one in tables if _CUT in one.notes]
    if first.marked_rows:
        warnings.append(
            f"The first sheet marks {first.marked_rows} of {len(sources)} sites as late, incomplete or new."
        )
    return ReportResult(period, len(tables), warnings)


def _having(sources: list[Source], field: str, wanted: Sequence[str]) -> list[Source]:
    known = sorted({getattr(source, field) for source in sources})
    for name in wanted:
        if name not in known:
            raise InputError(field, Message(f"site_file.no_{field}", name=name, hint=suggest(name, known)))
    return [source for source in sources if not wanted or getattr(source, field) in wanted]


def _tables(
    connection: duckdb.DuckDBPyConnection, path: Path, period: Period, cities: list[str], is_narrowed: bool
) -> Iterator[Table]:
    file, report = read_report(path)
    offered = {"since": period.since, "until": period.until, "before": period.before.since, "cities": cities}
    for number, sheet in enumerate(report.sheets):
        try:
            [statement] = connection.extract_statements(check_query(connection, sheet.sql))
            parameters = {name: value for name, value in offered.items() if name in statement.named_parameters}
            names, found = run_query(connection, sheet.sql, parameters)
            rows = list(islice(found, MAX_ROWS + 1))
        except InputError as error:
            raise file.error(["sheets", number, "sql"], error.cause) from None
        if len(set(names)) < len(names):
            raise file.error(["sheets", number, "sql"], Message("reports.same_name"))
        for place, chart in enumerate(sheet.charts):
            for name in (*chart.categories, *chart.values):
                if name not in names:
                    cause = Message("reports.no_column", name=name, hint=suggest(name, names))
                    raise file.error(["sheets", number, "charts", place], cause)
        notes: list[Label] = [sheet.note]
        if is_narrowed and "cities" not in parameters:
            notes.append(_ALL_CITIES)
        if len(rows) > MAX_ROWS:
            notes.append(_CUT)
        columns = {name: report.columns.get(name) or Column(label=(name,)) for name in names}
        yield Table(sheet.title, notes, columns, rows[:MAX_ROWS], sheet.charts)
