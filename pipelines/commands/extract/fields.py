"""`gleanery extract fields`: learn named fields from labelled pages, and read them from others."""

from pathlib import Path

import click

from gleanery.readers.sources import Source
from pipelines.inputs import for_each_input, sources_argument
from pipelines.terminal import json_option, print_json, print_table


@click.command()
@click.option(
    "--examples",
    type=click.Path(dir_okay=False, path_type=Path),
    required=True,
    help='JSON Lines such as {"file": "page.html", "values": {"price": ["12.50"]}}. Three pages are enough.',
)
@click.option(
    "--root",
    type=click.Path(exists=True, file_okay=False, path_type=Path),
    help="The folder that the examples' paths start from. [default: the examples' folder, then the current one]",
)
@json_option
@sources_argument
def command(examples: Path, root: Path | None, as_json: bool, sources: tuple[str, ...]) -> None:
    """Learn fields from a few labelled pages of a site, and read them from its other pages."""
    from gleanery.templates.taught import learn_from_file

    template, names = learn_from_file(examples, root)
    for name in names:
        if name not in template.fields:
            click.echo(f"{examples}: `{name}` was not learned, as no example page shows its values.", err=True)

    def show(given: Source) -> None:
        found = template.read(given.page())
        if as_json:
            print_json({"id": given.id, "values": {name: found.get(name, []) for name in names}})
        else:
            print_table(None, [(name, "\n".join(found.get(name, ["(not found)"]))) for name in names], given.name)

    for_each_input(sources, show)
