from dataclasses import asdict
from pathlib import Path

import click

from pipelines.terminal import json_option, print_table, print_text, project_option

SHOWN_LETTERS = 80


@click.command()
@click.argument("record_id", metavar="ID")
@project_option
@json_option
def command(record_id: str, root: Path, as_json: bool) -> None:
    """Show where each value of a record came from."""
    from gleanery.project.folder import load_project
    from gleanery.warehouse.explain import explain
    from gleanery.warehouse.export import json_line, plain_text
    from gleanery.warehouse.file_places import with_places
    from gleanery.warehouse.reading import connect

    def short(value: object) -> str:
        text = plain_text(value)
        return text if len(text) <= SHOWN_LETTERS else f"{text[:SHOWN_LETTERS]}…"

    with connect(project := load_project(root)) as connection:
        found = with_places(project, connection, explain(connection, record_id))
    if as_json:
        content = asdict(found)
        click.echo(json_line(list(content), list(content.values())), nl=False)
        return
    pages: dict[tuple[str, str, str], int] = {}

    def page(site: str, url: str, snapshot: str) -> str:
        return f"{site} [{pages.setdefault((site, url, snapshot), len(pages) + 1)}]"

    rows = [
        (
            o.attribute,
            short(o.value),
            o.label,
            short(o.text),
            f"{page(o.site, o.url, o.snapshot)} {o.place}".rstrip(),
            "overruled" * o.is_overruled,
        )
        for o in found.origins
    ]
    for row in (*found.rejected, *found.unmapped):
        note = f"rejected: {row['reason']}" if "reason" in row else "unknown label"
        source = page(row["site"], row["url"], row["snapshot"])
        rows.append((row.get("attribute", ""), "", row["label"], short(row["text"]), source, note))
    title = f"{found.domain}.{found.entity} {found.id} in {found.city}"
    print_table(["attribute", "value", "label", "original text", "source", "note"], rows, title)
    print_text("")
    for (_, url, snapshot), number in pages.items():
        print_text(f"[{number}] {url}  snapshot {snapshot}")
