"""`gleanery add`: look at a site, then write its file."""

import shlex
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING
from urllib.parse import unquote

import click

from gleanery.text.credentials import masked
from gleanery.text.normal import shortened
from pipelines.terminal import exit_on_errors, print_notes, print_table, print_text, project_option

if TYPE_CHECKING:
    from gleanery.crawl.reading import Link
    from gleanery.project.site_lists import SiteList
    from gleanery.readers.preview import PagePreview, Preview

_SHOWN_LINKS = 4
_CELL_WIDTH = 40


@click.command()
@click.argument("url", required=False)
@click.option("--from", "file", type=click.Path(path_type=Path), help="A sheet or an OPML file of sites to add.")
@click.option("--domain", help="real_estate, products, news, or a file in domains/.")
@click.option("--city", help="The city that this URL covers.")
@click.option("--group", "groups", multiple=True, help="A group to put the site, or all of the sites, in.")
@click.option("--name", help="The site's name. [default: the site that has this host, or else the host]")
@click.option("--yes", "-y", "is_confirmed", is_flag=True, help="Do not ask before writing.")
@click.option("--dry-run", "is_dry", is_flag=True, help="Only show what is found.")
@click.option("--no-preview", "is_blind", is_flag=True, help="Write the file without fetching anything.")
@click.option("--write-recipe", "writes_recipe", is_flag=True, help="Put the scout's endpoints in the site file.")
@project_option
def command(
    url: str | None,
    file: Path | None,
    domain: str | None,
    city: str | None,
    groups: tuple[str, ...],
    name: str | None,
    is_confirmed: bool,
    is_dry: bool,
    is_blind: bool,
    writes_recipe: bool,
    root: Path,
) -> None:
    """Show what Gleanery finds at URL, and write the site file.

    With --from, write a site file for each feed of an OPML file, or each row of a sheet with `url` and perhaps `name`,
    `city`, `domain` and `group`. Nothing is fetched then.
    """
    from gleanery.project.groups import checked_groups

    groups = checked_groups(groups)
    if file is not None:
        from gleanery.project.site_lists import read_site_list

        if url or name or writes_recipe:
            raise click.UsageError("--from goes without URL, --name and --write-recipe.")
        _add_from(root, file, read_site_list(file, domain, city, groups), is_dry)
        return
    if url is None or domain is None:
        raise click.UsageError("Give URL and --domain, or --from FILE.")
    from gleanery.errors import GleaneryError, InputError
    from gleanery.project.site_files import add_start_url, set_settings, site_name_for
    from gleanery.scout.preview import scouted_preview

    name = name or site_name_for(root, url, domain)
    hosts: Sequence[str] = ()
    learned: dict[str, object] = {}
    if not is_blind:
        try:
            preview = scouted_preview(root, url, domain, city, name)
        except InputError:
            raise
        except GleaneryError as error:
            raise GleaneryError(f"{error} Nothing was written; --no-preview adds the site anyway.") from None
        _show(preview)
        hosts, learned = preview.hosts, preview.recipe.settings
        if not (is_dry or is_confirmed) and sys.stdin.isatty() and sys.stdout.isatty():
            click.confirm(f"Add it as the site {name}?", default=preview.has_data, abort=True)
    if not is_dry:
        path = add_start_url(root, name, url, domain, city, hosts, groups)
        if writes_recipe and learned:
            set_settings(root, name, learned)
        elif writes_recipe:
            print_text("The scout learned no endpoints, so there is no recipe to write.")
        project = ["--project", str(root)] if root != Path() else []
        print_text(f"Wrote {path}. Next: {shlex.join(['gleanery', 'run', '--site', name, *project])}")


def _add_from(root: Path, file: Path, listed: "SiteList", is_dry: bool) -> None:
    from gleanery.project.site_lists import add_sites, totals

    results = []
    for result in add_sites(root, listed.sites, is_dry):
        results.append(result)
        if result.outcome != "refused":
            groups = f" ({', '.join(result.groups)})" if result.groups else ""
            print_text(f"{result.row.place}: {result.sentence(is_dry)}{groups}")
    print_notes(listed.notes)
    print_text(totals(results, is_dry))
    if not is_dry and any(result.outcome == "added" for result in results):
        project = ["--project", str(root)] if root != Path() else []
        print_text(f"No site was visited. Next: {shlex.join(['gleanery', 'run', *project])}")
    exit_on_errors([result.row.place.error(file, result.cause) for result in results if result.outcome == "refused"])


def _show(preview: "Preview") -> None:
    for page in preview.pages:
        _show_page(page)
    if preview.recipe.text:
        print_text(f"The scout's recipe, which --write-recipe saves for editing:\n{preview.recipe.text}")
    for note in preview.notes:
        print_text(note)
    if preview.entities:
        print_text(f"Entities: {', '.join(preview.entities)}")
    if preview.unknown_labels:
        print_text(f"Unknown labels, kept for `gleanery review`: {', '.join(preview.unknown_labels)}")
    if preview.hosts:
        print_text(f"The site's pages are on {', '.join(preview.hosts)}, which the site file allows under `hosts:`.")
    if preview.other_hosts:
        print_text(f"Some links go to {', '.join(preview.other_hosts)}. To follow them, list those under `hosts:`.")
    if preview.has_data:
        _show_cost(preview)
    else:
        print_text(f"No {preview.site.domain} data on these pages. A start URL that shows a list works best.")


def _show_cost(preview: "Preview") -> None:
    from gleanery.readers.preview_cost import preview_cost

    cost, is_lower_bound = preview_cost(preview)
    size = f"{'at least' if is_lower_bound else 'about'} {cost.pages:,} requests"
    print_text(f"Estimate from these pages: a full crawl takes {size}, or {cost.full_crawl_hours:.1f} hours.")
    if cost.recrawls_per_day:
        what = "every page" if cost.recrawl == "full" else "only what changed"
        daily = f"{cost.requests_per_day:,} requests and {cost.hours(cost.requests_per_day):.1f} hours a day"
        print_text(f"The schedule will fetch {what}: {daily}, besides polls.")


def _show_page(page: "PagePreview") -> None:
    way = f"{page.link.role} “{page.link.text}”" if page.link.text else page.link.role
    print_text(f"{page.link.request.method} {_readable(page.url)}  ({way}: {page.kind})")
    if page.note:
        print_text(f"  Note: {page.note}")
    for table in page.tables:
        title = f"{table.kind} “{table.name}”" if table.name else table.kind
        count = "" if table.kind == "detail" else f", {table.row_count} row{'s' * (table.row_count != 1)}"
        print_text(f"  Table: {title}{count} -> {table.entity or 'not in the domain'}")
        heads = [
            f"{label} -> {attribute}".strip()
            if attribute
            else f"{label} (unknown)"
            if label in table.unknown_labels
            else label
            for label, attribute in zip(table.labels, table.attributes, strict=True)
        ]
        rows = [[shortened(cell, _CELL_WIDTH) for cell in row] for row in table.sample]
        if table.kind == "detail":
            print_table(None, [("   ", head, cell) for row in rows for head, cell in zip(heads, row, strict=False)])
        else:
            print_table(["", *heads] if any(heads) else None, [["   ", *row] for row in rows])
    for record in page.records:
        shown = (
            f"{key}: {shortened(str(value), _CELL_WIDTH)}"
            for key, value in record.items()
            if value and not isinstance(value, list | dict)
        )
        print_text(f"  Record: {', '.join(shown)}")
    if page.pager:
        total = f", {page.stated_total} records in all" if page.stated_total else ""
        print_text(f"  Pager: {page.pager.text}{total} -> {_readable(page.pager.request.url)}")
    for role in dict.fromkeys(link.role for link in page.links):
        print_text(f"  Follows {_listed([link for link in page.links if link.role is role])}")
    print_text("")


def _listed(links: Sequence["Link"]) -> str:
    texts = [shortened(link.text, _CELL_WIDTH) or _readable(link.request.url) for link in links[:_SHOWN_LINKS]]
    more = ", ..." * (len(links) > _SHOWN_LINKS)
    return f"{len(links)} {links[0].role} link{'s' * (len(links) != 1)}: {', '.join(texts)}{more}"


def _readable(url: str) -> str:
    url = masked(url)
    return url if "\ufffd" in unquote(url) else unquote(url)
