from pathlib import Path

import click

from pipelines.terminal import Chosen, city_option, print_text, project_option


@click.command()
@click.argument("table", metavar="SCHEMA.TABLE")
@click.argument("file", type=click.Path(dir_okay=False, path_type=Path))
@city_option
@click.option("--where", metavar="CONDITION", help="Only the rows that meet this SQL condition.")
@click.option(
    "--language",
    type=click.Choice(["en", "zh"], case_sensitive=False),
    help="For people: labels and status words in this language, and the names of a record's parents.",
)
@project_option
def command(table: str, file: Path, city: Chosen, where: str | None, language: str | None, root: Path) -> None:
    """Write a table to an .xlsx, .csv, .parquet or .jsonl file.

    A `select` query may stand in place of the table.
    """
    from gleanery.project.folder import load_project
    from gleanery.warehouse.export import CELL_LETTERS, export
    from gleanery.warehouse.reading import connect, full_table_name, table_query

    if language and len(table.split()) > 1:
        raise click.UsageError("--language needs a table's name. In a query, label the columns with `as`.")
    project = load_project(root)
    with connect(project) as connection:
        query = table_query(connection, table, city, where)
        if language:
            from gleanery.portal.labelled_export import labelled_table

            query = labelled_table(project, full_table_name(connection, table), query, language)
    done = export(project, query, file)
    sheets = f" on {done.sheets} sheets" if done.sheets > 1 else ""
    print_text(f"Wrote {done.rows:,} {'row' if done.rows == 1 else 'rows'}{sheets} to {file}.")
    if done.cut_cells:
        limit = f"An Excel cell holds {CELL_LETTERS:,} characters, and {done.cut_cells:,} had more"
        click.echo(f"{limit}. The other formats keep the whole text.", err=True)
