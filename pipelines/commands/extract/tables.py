"""`gleanery extract tables`: the data tables of single pages."""

from typing import TYPE_CHECKING, Any

import click

from gleanery.readers.sources import Source
from pipelines.inputs import for_each_input, sources_argument
from pipelines.terminal import json_option, print_json, print_table, print_text, project_option

if TYPE_CHECKING:
    from pathlib import Path

    from gleanery.domain.columns.matcher import TableMatch
    from gleanery.tables.model import WebTable


@click.command()
@click.option("--domain", "domain_name", help="Also say which entity and attributes of this domain each table holds.")
@click.option(
    "--rows", "max_rows", type=click.IntRange(0), default=10, show_default=True, help="Rows to print; 0 for all."
)
@project_option
@json_option
@sources_argument
def command(domain_name: str | None, max_rows: int, root: "Path", as_json: bool, sources: tuple[str, ...]) -> None:
    """Find the lists, details and grids in pages, pictures, workbooks, CSV, docx or PDF files, or at URLs.

    JSON always holds every row."""
    from gleanery.errors import InputError
    from gleanery.omissions import collecting_omissions
    from gleanery.tables.vocabulary import vocabulary_of

    vocabulary = matcher = None
    if domain_name:
        from gleanery.domain.columns.matcher import TableMatcher
        from gleanery.project.domain_files import load_domain

        domain = load_domain(domain_name, root)
        vocabulary, matcher = vocabulary_of(domain), TableMatcher(domain)

    def show(page: Source) -> None:
        with collecting_omissions() as omissions:
            show_tables(page)
        if omissions:
            raise InputError(page.name, f"was not read whole: {'; '.join(omissions)}")

    def show_tables(page: Source) -> None:
        tables, parsed = page.tables(vocabulary)
        for doubt in (doubt for table in tables for doubt in table.doubts):
            click.echo(f"{page.name}: {doubt}", err=True)
        if parsed and any(table.kind == "grid" and not all(table.legend_words or [""]) for table in tables):
            for href in (href for href, sheets in parsed.linked_sheets.items() if not sheets):
                effect = "so a grid's legend may be incomplete"
                click.echo(f"{page.name}: the stylesheet {href!r} was not read, {effect}", err=True)
        matches: list[TableMatch | None] = []
        for table in tables:
            holder = None if table.parent is None else matches[table.parent]
            matches.append(matcher.match(table, holder.entity if holder else None) if matcher else None)
        if as_json:
            print_json({"id": page.id, "tables": list(map(_as_json, tables, matches))})
            return
        print_text(f"{page.name}: {len(tables) or 'no'} data table{'s' * (len(tables) != 1)}")
        for number, (table, match) in enumerate(zip(tables, matches, strict=True), 1):
            _print(number, table, match, max_rows or len(table.rows))

    for_each_input(sources, show)


def _as_json(table: "WebTable", match: "TableMatch | None") -> dict[str, Any]:
    line: dict[str, Any] = {
        "name": table.name,
        "kind": "detail" if table.kind == "detail" else "list",
        "is_grid": table.kind == "grid",
        "fields": table.labels,
        "rows": table.rows,
        "pattern": table.pattern,
    }
    optional = ("legend_words", "sections", "parent_rows", "places", "doubts")
    line |= {name: value for name in optional if (value := getattr(table, name))}
    if table.parent is not None:
        line["parent"] = table.parent
    if match and match.entity:
        line["entity"] = match.entity
        line["attributes"] = {c.label: c.attribute for c in match.columns if c.label and c.attribute}
    return line


def _print(number: int, table: "WebTable", match: "TableMatch | None", max_rows: int) -> None:
    facts = [table.kind, f"{len(table.rows)} record{'s' * (len(table.rows) != 1)}", table.pattern]
    facts += [f"entity {match.entity}"] if match and match.entity else []
    facts += [f"inside table {table.parent + 1}"] if table.parent is not None else []
    print_text(f"\n{number}. {table.name or '(no name)'}: {', '.join(facts)}")
    attributes = [column.attribute or "" for column in match.columns] if match and match.entity else []
    labels = table.labels or [""] * max(map(len, table.rows), default=0)
    if table.kind == "detail":
        columns = {"section": table.sections, "label": labels, "value": table.rows[0], "attribute": attributes}
        shown = {name: texts for name, texts in columns.items() if texts}
        print_table(list(shown), zip(*shown.values(), strict=False))
        return
    if attributes:
        labels = [f"{label}\n{attribute}".rstrip() for label, attribute in zip(labels, attributes, strict=False)]
    rows = table.rows[:max_rows]
    if table.legend_words:
        labels, rows = (
            [*labels, "(legend)"],
            [[*row, word] for row, word in zip(rows, table.legend_words, strict=False)],
        )
    print_table(labels if any(labels) else None, rows)
    if len(table.rows) > max_rows:
        print_text(f"... and {len(table.rows) - max_rows} more (--rows 0 prints all)")
