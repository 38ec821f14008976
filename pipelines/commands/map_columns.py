"""`gleanery map-columns`: the column matcher on files."""

from dataclasses import asdict
from pathlib import Path

import click

from gleanery.errors import InputError
from pipelines.terminal import exit_on_errors, json_option, print_json, print_table


@click.command()
@click.argument("columns", type=click.Path(path_type=Path))
@click.option("--known", required=True, type=click.Path(path_type=Path), help="Domains and their known columns.")
@json_option
def command(columns: Path, known: Path, as_json: bool) -> None:
    """Map each column in COLUMNS to an attribute of its domain, or to none.

    \b
    A line of COLUMNS: {"id", "domain", "label", "values": [...]}
    A line of --known: {"domain", "attributes": [{"name", "seen": [{"label", "values"}]}]}
    """
    from gleanery.domain.columns.example_files import read_known, read_questions
    from gleanery.domain.columns.mapping import map_column

    rows, errors = [], []
    for question in read_questions(columns, read_known(known)):
        if isinstance(question, InputError):
            errors.append(question)
            continue
        answer = map_column(question.known, question.column)
        if as_json:
            print_json({"id": question.id, **asdict(answer)})
        else:
            rows.append(
                (question.id, question.column.label, answer.attribute or "-", answer.confidence, answer.evidence)
            )
    if not as_json:
        print_table(["id", "label", "attribute", "confidence", "evidence"], rows)
    exit_on_errors(errors)
