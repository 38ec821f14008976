import sys
from itertools import islice
from pathlib import Path

import click

from pipelines.terminal import json_option, print_table, project_option

SHOWN_ROWS = 1000


@click.command()
@click.argument("query", required=False)
@project_option
@json_option
def command(query: str | None, root: Path, as_json: bool) -> None:
    """Run a read-only query on the warehouse.

    Without QUERY, list the tables. `-` reads the query from standard input.
    """
    from gleanery.project.folder import load_project
    from gleanery.text.decoding import decode
    from gleanery.warehouse.export import json_line, plain_text
    from gleanery.warehouse.reading import TABLE_LIST, connect, run_query

    if query == "-":
        query = decode("standard input", sys.stdin.buffer.read())
    with connect(load_project(root)) as connection:
        columns, rows = run_query(connection, TABLE_LIST if query is None else query)
        if as_json:
            sys.stdout.buffer.writelines(json_line(columns, row) for row in rows)
            return
        print_table(columns, ([plain_text(value) for value in row] for row in islice(rows, SHOWN_ROWS)))
        if next(rows, None):
            click.echo(f"These are the first {SHOWN_ROWS:,} rows. `--json` and `gleanery export` give all.", err=True)
