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

SHOWN_ADDRESSES = 3
SHOWN_FIXED_TEXTS = 12
SHOWN_VALUE_LENGTH = 40


@click.command()
@project_option
@city_option
@site_option
@json_option
def command(root: Path, city: Chosen, site: Chosen, as_json: bool) -> None:
    """Show each site's groups of pages, and the templates learned from them."""
    from gleanery.project.folder import load_project
    from gleanery.templates import stored
    from gleanery.templates.judge import describe_model

    partitions = load_project(root).select(city, site)
    if not partitions and not as_json:
        print_text("There are no sites. Add one with `gleanery add URL --domain D`.")
    for partition in partitions:
        pages, taught = (stored.load(partition, kind) for kind in stored.KINDS)
        groups = describe_model(partition)
        fields = {name: places for group in reversed(groups) for name, places in group["fields"].items()}
        witness = {"fields": fields} if fields else None
        if as_json:
            print_json(
                {"partition": partition.key, "groups": groups, "pages": pages, "taught": taught, "witness": witness}
            )
            continue
        if not (groups or pages or taught):
            print_text(f"{partition.key}: no templates yet. They are learned by `gleanery run`.")
        if groups:
            _show_groups(partition.key, groups)
        for template in pages["templates"] if pages else ():
            _show_template(partition.key, template)
        if taught:
            _show_fields(
                f"{partition.key}: taught fields, version {taught['version']}", taught["fields"] | taught["repairs"]
            )
        if witness:
            _show_fields(f"{partition.key}: fields learned from the pages that were certain", fields)
        if pages and pages["changes"]:
            rows = [list(change.values()) for change in pages["changes"]]
            print_table(["template", "field", "found again by", "new label"], rows, f"{partition.key}: last changes")


def _show_groups(key: str, groups: list[dict[str, Any]]) -> None:
    rows = [
        (
            group["kind"],
            f"{group['pages']:,}",
            f"{group['sure_pages']:,}",
            f"{group['corrected']:,}",
            ", ".join(f"{count:,} {role}" for role, count in group["linked_as"].items()),
            "\n".join(group["addresses"][:SHOWN_ADDRESSES]),
            " | ".join(
                [*group["fields"], *filter(None, [group["cards"]]), *(f"not “{text}”" for text in group["furniture"])]
            ),
        )
        for group in groups
    ]
    columns = ["kind", "pages", "sure", "corrected", "linked as", "addresses", "teaches"]
    print_table(columns, rows, f"{key}: groups of pages")
    print_text("")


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
    rows += [("links", f"{x['most_per_page']} or more", x["pattern"], x["markup"]) for x in template["links"]]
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
