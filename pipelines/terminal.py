"""What the subcommands share: how they are found, their common options, and their output."""

import json
import pkgutil
from collections import Counter
from collections.abc import Iterable, Sequence
from importlib import import_module
from itertools import zip_longest
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from gleanery.weights import Finding

if TYPE_CHECKING:
    from gleanery.project.folder import Project

Chosen = tuple[str, ...] | None
"""The values of an option that may be repeated, or None if it is not given."""


def _none_if_empty(ctx: click.Context, option: click.Parameter, values: tuple[str, ...]) -> Chosen:
    return values or None


project_option = click.option(
    "--project",
    "root",
    type=click.Path(file_okay=False, path_type=Path),
    envvar="GLEANERY_PROJECT",
    default=".",
    help="The project folder. [default: $GLEANERY_PROJECT, then the current folder]",
)
json_option = click.option("--json", "as_json", is_flag=True, help="Print JSON Lines and nothing else.")
explain_option = click.option("--explain", is_flag=True, help="Also show the scores and rules behind the answer.")
city_option = click.option("--city", multiple=True, callback=_none_if_empty, help="Only this city; repeat it for more.")
site_option = click.option("--site", multiple=True, callback=_none_if_empty, help="Only this site; repeat it for more.")

MAX_LAID_OUT_ROWS = 200  # rich takes a millisecond for each row
_CONTROLS = dict.fromkeys([*range(9), *range(11, 32), *range(127, 160)])


class ModuleGroup(click.Group):
    """A group whose subcommands are the `command` of each module in a package."""

    def __init__(self, *args: Any, package: str, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.package = package

    def list_commands(self, ctx: click.Context) -> list[str]:
        modules = pkgutil.iter_modules(import_module(self.package).__path__)
        return sorted(module.name.replace("_", "-") for module in modules)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in self.list_commands(ctx):
            return None
        command: click.Command = import_module(f"{self.package}.{cmd_name.replace('-', '_')}").command
        command.name = cmd_name
        return command

    def resolve_command(
        self, ctx: click.Context, args: list[str]
    ) -> tuple[str | None, click.Command | None, list[str]]:
        name, command, rest = super().resolve_command(ctx, args)
        given = Counter(argument.partition("=")[0] for argument in rest)
        for option in command.params if command else ():
            is_single = isinstance(option, click.Option) and not (option.multiple or option.is_flag)
            if is_single and sum(given[spelling] for spelling in option.opts) > 1:
                click.echo(f"{option.opts[0]} takes one value, so only the last is used.", err=True)
        return name, command, rest


def print_json(line: object) -> None:
    click.echo(json.dumps(line, ensure_ascii=False, default=str).encode(errors="replace"))


def exit_on_errors(errors: Sequence[Exception]) -> None:
    """End a command that went on past bad lines: each gets a line on stderr, and the exit code is 1."""
    for error in errors:
        click.echo(str(error), err=True)
    if errors:
        raise click.exceptions.Exit(1)


def warn_of_misnamed_files(project: "Project") -> None:
    for path in project.misnamed_files():
        click.echo(f"{path} is not read, since its name does not end in .yaml. Rename it to {path.stem}.", err=True)


def print_notes(notes: Iterable[str]) -> None:
    """Remarks on the input go to stderr, so that the output stays the result alone."""
    for note in notes:
        click.echo(without_controls(note), err=True)


def without_controls(text: str) -> str:
    return text.translate(_CONTROLS)


def print_text(text: str) -> None:
    """Print text that may come from a page, without letting it steer the terminal."""
    click.echo(text.translate(_CONTROLS))


def findings_as_json(findings: Iterable[Finding]) -> list[dict[str, object]]:
    return [
        {
            "question": each.question,
            "answer": each.answer,
            "is_chosen": each.is_chosen,
            "points": round(each.score.total, 2) if each.score else None,
            "terms": {name: round(points, 2) for name, points in each.score.terms.items()} if each.score else {},
            "rule": each.rule or None,
        }
        for each in findings
    ]


def print_findings(findings: Iterable[Finding]) -> None:
    rows = []
    for question, answer, is_chosen, score, rule in findings:
        terms = ", ".join(f"{name} {points:+.1f}" for name, points in score.terms.items()) if score else ""
        total = f"{score.total:.1f}" if score else ""
        rows.append((question, answer, "yes" if is_chosen else "no", total, "; ".join(filter(None, (terms, rule)))))
    click.echo()
    print_table(("question", "answer", "chosen", "points", "why"), rows)


def print_table(labels: Sequence[str] | None, rows: Iterable[Sequence[object]], title: str | None = None) -> None:
    from rich import box
    from rich.console import Console
    from rich.table import Table
    from rich.text import Text

    def plain(value: object) -> Text:
        return Text("" if value is None else str(value).translate(_CONTROLS))

    if len(rows := list(rows)) > MAX_LAID_OUT_ROWS:
        _print_long_table([*([labels] if labels else []), *rows], title)
        return
    table = Table(box=box.SIMPLE_HEAD, show_header=labels is not None, show_edge=False, pad_edge=False)
    for label in labels or ():
        table.add_column(plain(label), overflow="fold")
    for row in rows:
        table.add_row(*map(plain, row))
    console = Console()
    if not console.is_terminal:
        console.width = 10_000  # a pipe has no edge to wrap at
    if title:
        console.print(plain(title), style="bold")
    console.print(table)


def _print_long_table(rows: Sequence[Sequence[object]], title: str | None) -> None:
    """In aligned columns, without wrapping."""
    from rich.cells import cell_len

    texts = [["" if value is None else str(value) for value in row] for row in rows]
    widths = [max(map(cell_len, column)) for column in zip_longest(*texts, fillvalue="")]
    padded = (
        (text + " " * (width - cell_len(text)) for text, width in zip(row, widths, strict=False)) for row in texts
    )
    print_text("\n".join([*([title] if title else []), *("   ".join(row).rstrip() for row in padded)]))
