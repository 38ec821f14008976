"""`gleanery templates`: show what was learned about a site's pages."""

from pathlib import Path
from typing import Any

import click

from pipelines.terminal import (
    Chosen,
    city_option,
    json_option,
    print_json,
    print_table,
    print_text,
    project_option,
    site_option,
)

SHOWN_FIXED_TEXTS = 12
SHOWN_VALUE_LENGTH = 40


@click.command()
@project_option
@city_option
@site_option
@json_option
def command(root: Path, city: Chosen, site: Chosen, as_json: bool) -> None:
    """Show the templates learned from each site's pages."""
    from gleanery.project.folder import load_project
    from gleanery.templates import stored

    partitions = load_project(root).select(city, site)
    if not partitions and not as_json:
        print_text("There are no sites. Add one with `gleanery add URL --domain D`.")
    for partition in partitions:
        pages, taught, witness = (stored.load(partition, kind) for kind in stored.KINDS)
        if as_json:
            print_json({"partition": partition.key, "pages": pages, "taught": taught, "witness": witness})
            continue
        if not (pages or taught or witness):
            print_text(f"{partition.key}: no templates yet. They are learned by `gleanery run`.")
        for template in pages["templates"] if pages else ():
            _show_template(partition.key, template)
        if taught:
            _show_fields(
                f"{partition.key}: taught fields, version {taught['version']}", taught["fields"] | taught["repairs"]
            )
        if witness and witness["fields"]:
            _show_fields(f"{partition.key}: fields learned from the pages that were certain", witness["fields"])
        if pages and pages["changes"]:
            rows = [list(change.values()) for change in pages["changes"]]
            print_table(["template", "field", "found again by", "new label"], rows, f"{partition.key}: last changes")


def _show_template(key: str, template: dict[str, Any]) -> None:
    rows = [
        (
            "set" if slot["is_set"] else "value",
            slot["label"],
            " | ".join(values[0][:SHOWN_VALUE_LENGTH] for values in slot["samples"].values()),
            slot["markup"],
        )
        for slot in template["slots"]
    ]
    rows += [("links", f"up to {x['most_per_page']}", x["pattern"], x["markup"]) for x in template["links"]]
    title = f"{key}: {template['name']}, version {template['version']}, from {len(template['pages'])} sampled pages"
    print_table(["varies", "label", "samples", "markup"], rows, title)
    fixed = [text[:SHOWN_VALUE_LENGTH] for text in template["fixed"]]
    print_text(f"{len(fixed)} fixed texts: {' | '.join(fixed[:SHOWN_FIXED_TEXTS])}\n")


def _show_fields(title: str, fields: dict[str, Any]) -> None:
    from gleanery.templates.fields import FieldTemplate

    template = FieldTemplate.from_stored(fields)
    rows = [(name, template.label(name), parts[0][0].usual("near")) for name, parts in template.fields.items()]
    print_table(["field", "after", "markup"], rows, title)
    print_text("")
