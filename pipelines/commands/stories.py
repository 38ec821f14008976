"""`gleanery stories`: events, stories and reprints in a file of articles."""

from pathlib import Path

import click

from pipelines.terminal import exit_on_errors, json_option, print_json, print_table


@click.command()
@click.argument("articles", metavar="INPUT.jsonl", type=click.Path(path_type=Path))
@click.option(
    "--level",
    type=click.Choice(["event", "story"]),
    default="event",
    show_default=True,
    help="Group the reports of one happening, or everything about a running story.",
)
@json_option
def command(articles: Path, level: str, as_json: bool) -> None:
    """Group articles into events or stories, and find reprints.

    Each line has a `text`, and may have an `id`, a `title` and `published`. CSV and xlsx are read too.
    """
    from collections import Counter
    from dataclasses import asdict

    from gleanery.stories.group_file import group_file

    grouped, errors = group_file(articles, level)
    if as_json:
        for article in grouped:
            print_json(asdict(article))
    else:
        sizes = Counter((each.story, each.label, each.headline) for each in grouped)
        reprints = Counter(each.story for each in grouped if each.original != each.id)
        rows = [(number, size, reprints[number], *rest) for (number, *rest), size in sizes.most_common()]
        print_table([level, "articles", "reprints", "label", "headline"], rows)
    exit_on_errors(errors)
