"""`gleanery correct`: overruling one value of one record."""

from pathlib import Path

import click

from pipelines.terminal import json_option, print_json, print_text, project_option


@click.command(context_settings={"ignore_unknown_options": True})  # a value may be negative, as a basement's floor is
@click.argument("record_id", metavar="ID")
@click.argument("attribute")
@click.argument("value")
@json_option
@project_option
def command(record_id: str, attribute: str, value: str, as_json: bool, root: Path) -> None:
    """Overrule one value of one record, until the site's own text for it changes.

    ATTRIBUTE is a column's name or one of its labels. VALUE is read as a page's text is, and "" empties it.
    """
    from gleanery.project.folder import load_project
    from gleanery.warehouse.correcting import correct_value

    for decision in correct_value(load_project(root), record_id, attribute, value):
        subject = decision.subject
        if as_json:
            print_json({"id": decision.id, **decision.model_dump()})
            continue
        said = f"{subject['partition']} says {subject['text']!r}"
        print_text(f"{subject['attribute']} is {decision.choice['value']!r} for as long as {said}.")
        print_text(f"Publish it with `gleanery run --offline`. Take it back with `gleanery review undo {decision.id}`.")
