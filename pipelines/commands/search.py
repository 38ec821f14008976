from datetime import datetime
from pathlib import Path
from typing import TYPE_CHECKING

import click

from pipelines.terminal import (
    Chosen,
    city_option,
    json_option,
    print_json,
    project_option,
    site_option,
    without_controls,
)

if TYPE_CHECKING:
    from gleanery.project.folder import Project
    from gleanery.search.hits import Hit, Order, Results, Snippet
    from gleanery.search.mentions import Mentions

DAY = click.DateTime(["%Y-%m-%d", "%Y/%m/%d", "%Y%m%d"])
BAR_WIDTH = 40


class _SearchCommand(click.Command):
    """A word with one leading dash is part of the query, and one with two is a mistyped option."""

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        known = [name for parameter in self.get_params(ctx) for name in parameter.opts if name.startswith("--")]
        for argument in args[: args.index("--") if "--" in args else None]:
            name = argument.partition("=")[0]
            if name.startswith("--") and name[2:3].isalpha() and name not in known:
                raise click.NoSuchOption(name, possibilities=known, ctx=ctx)
        return super().parse_args(ctx, args)


@click.command(cls=_SearchCommand, context_settings={"ignore_unknown_options": True, "help_option_names": ["--help"]})
@click.argument("words", metavar="QUERY", nargs=-1)
@project_option
@click.option("--kind", help="article, product, record, or an entity such as building.")
@site_option
@click.option("--group", multiple=True, help="Only the sites of this group; repeat it for more.")
@city_option
@click.option("--topic", help="Only articles on this topic.")
@click.option("--since", type=DAY, metavar="YYYY-MM-DD", help="From this day on.")
@click.option("--until", type=DAY, metavar="YYYY-MM-DD", help="Up to and including this day.")
@click.option("--newest", is_flag=True, help="Order by date, not by relevance.")
@click.option("--limit", type=click.IntRange(1), default=20, show_default=True, help="Hits on a page.")
@click.option("--page", type=click.IntRange(1), default=1, help="Which page of hits.")
@click.option("--mentions", "counts_mentions", is_flag=True, help="Count the articles found, by day and by site.")
@click.option(
    "--export", "file", type=click.Path(path_type=Path), help="Write all hits to a .xlsx, .csv or .jsonl file."
)
@click.option("--rebuild", is_flag=True, help="First make the index again from the project's data.")
@json_option
def command(
    words: tuple[str, ...],
    root: Path,
    kind: str | None,
    site: Chosen,
    group: tuple[str, ...],
    city: Chosen,
    topic: str | None,
    since: datetime | None,
    until: datetime | None,
    newest: bool,
    limit: int,
    page: int,
    counts_mentions: bool,
    file: Path | None,
    rebuild: bool,
    as_json: bool,
) -> None:
    """Search articles, products and records.

    Every word must occur. "Quoted words" stay together, `NOT word` or -word excludes, `a OR b` takes either,
    brackets group, and `site:a,b` keeps to those sites.
    """
    from gleanery.project.folder import load_project
    from gleanery.search.hits import Filters
    from gleanery.search.index import index_path
    from gleanery.search.service import mentions, search
    from gleanery.text.query_syntax import QueryError, parse_syntax

    typed = " ".join(words)
    order: Order = "newest" if newest else "relevance"
    try:
        parse_syntax(typed)
    except QueryError as error:
        raise click.UsageError(f"The query {error.cause}") from None
    project = load_project(root)
    first_day, last_day = (day.date() if day else None for day in (since, until))
    filters = Filters(kind, site, city, topic, first_day, last_day, group or None)
    _check_kind(project, kind)
    if rebuild:
        from gleanery.steps.search_index import rebuild_index

        click.echo(f"Indexed {rebuild_index(project).figures['written']:,} entries.", err=True)
    if not words and filters == Filters():
        if rebuild:
            return
        raise click.UsageError("Give something to search for, or a filter.")
    if not index_path(project.data).exists():
        cure = "gleanery search --rebuild" if project.warehouse_path.exists() else "gleanery run"
        raise click.ClickException(f"There is no search index in {project.root} yet. Make it with `{cure}`.")
    offset = (page - 1) * limit
    results = search(project, typed, filters, offset, limit, order)
    if not results.total and (site or city):
        project.select(city, site)  # says so if the name is mistyped; a removed site's entries are still found
    if file:
        from gleanery.search.hit_export import export_hits

        click.echo(f"Wrote {export_hits(project, typed, filters, order, file).rows:,} hits to {file}.", err=True)
    if counts_mentions:
        _show_mentions(mentions(project, typed, filters), as_json)
    elif not file:
        _show_page(results, offset, as_json)


def _show_page(results: "Results", offset: int, as_json: bool) -> None:
    for hit in results.hits:
        if as_json:
            print_json(hit.to_json())
        else:
            _show(hit)
    if not as_json:
        total = f"{results.total:,}{'+' if results.is_capped else ''}"
        shown = f"Hits {offset + 1} to {offset + len(results.hits)} of {total}."
        click.echo(
            shown if results.hits else f"The {total} hits end before this page." if results.total else "No hits."
        )


def _check_kind(project: "Project", kind: str | None) -> None:
    from gleanery.errors import InputError
    from gleanery.project.yaml_file import suggest
    from gleanery.search.hits import ARTICLE, PRODUCT, RECORD

    entities = (name for domain in project.domains.values() for name in domain.entities)
    kinds = list(dict.fromkeys([ARTICLE, PRODUCT, RECORD, *entities]))
    if kind and kind not in kinds:
        raise InputError("--kind", f"there is no kind `{kind}`. {suggest(kind, kinds)}")


def _show_mentions(found: "Mentions", as_json: bool) -> None:
    if as_json:
        for row in found.rows():
            print_json(row)
        return
    for counts in ({str(day): count for day, count in found.by_day().items()}, found.by_site()):
        width, most = max(map(len, counts), default=0), max(counts.values(), default=0)
        for name, count in counts.items():
            click.echo(f"{name:{width}} {count:7,} {'#' * max(1, BAR_WIDTH * count // most)}")
        click.echo()
    click.echo(f"Articles in all, reprints and undated ones included: {found.counts.total():,}.")


def _show(hit: "Hit") -> None:
    facts = [hit.kind, *(city for city in hit.cities if city != "all"), *hit.sites, *hit.topics, *hit.marks]
    if hit.published_at:
        facts.append(f"{hit.published_at:%Y-%m-%d %H:%M}")
    if hit.copies > 1:
        facts.append(f"{hit.copies} copies")
    if hit.prices:
        span = " to ".join(map(str, dict.fromkeys([hit.prices.lowest, hit.prices.highest])))
        facts.append(f"{span} {hit.prices.currency or ''}".strip())
    if hit.shops > 1:
        facts.append(f"{hit.shops} shops")
    lines = [_styled(hit.title, is_bold=True), click.style(without_controls(" · ".join(facts)), dim=True)]
    lines += [_styled(hit.snippet, is_bold=False), without_controls(hit.url or "")]
    click.echo("\n  ".join(filter(None, lines)) + "\n")


def _styled(snippet: "Snippet", is_bold: bool) -> str:
    return "".join(
        click.style(without_controls(text), fg="yellow" if is_found else None, bold=is_bold)
        for text, is_found in snippet.parts()
    )
