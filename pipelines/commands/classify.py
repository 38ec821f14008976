"""`gleanery classify`: the topic classifier on files."""

from pathlib import Path

import click

from gleanery.errors import InputError
from pipelines.terminal import exit_on_errors, json_option, print_json, print_table


@click.command()
@click.argument("articles", metavar="INPUT.jsonl", type=click.Path(path_type=Path))
@click.option("--train", "training_file", required=True, type=click.Path(path_type=Path), help="Labelled articles.")
@click.option(
    "--method", type=click.Choice(["knn", "linear", "blend"]), help="[default: whichever cross-validates best]"
)
@json_option
def command(articles: Path, training_file: Path, method: str | None, as_json: bool) -> None:
    """Give each article its likeliest category, and all of its topics.

    \b
    A line of INPUT.jsonl: {"id", "title", "text"}
    A line of --train:     {"title", "text", "category"}
    CSV and xlsx files with such columns are read too.
    """
    from dataclasses import astuple

    from gleanery.stories.article_files import ArticleRow, read_entries
    from gleanery.stories.topics.examples import read_examples
    from gleanery.stories.topics.features import count_features
    from gleanery.stories.topics.training import train

    lines = list(read_entries(articles))
    entries = [line for line in lines if isinstance(line, ArticleRow)]
    examples, errors = read_examples(training_file)
    errors += [line for line in lines if isinstance(line, InputError)]
    classifier, validation = train(examples, method)
    verdicts = zip(entries, classifier.classify(count_features(each.title, each.text) for each in entries), strict=True)
    if as_json:
        for entry, verdict in verdicts:
            print_json({"id": entry.id, "category": verdict.best, "topics": verdict.topics})
    else:
        rows = [(each.id, said.best, " ".join(said.topics), (each.title or each.text)[:30]) for each, said in verdicts]
        print_table(["id", "category", "topics", "article"], rows)
        title = f"\nCross-validation of {validation.method}: accuracy {validation.accuracy[validation.method]:.3f}"
        print_table(["topic", "examples", "precision", "recall", "cut-off"], map(astuple, validation.topics), title)
    exit_on_errors(errors)
