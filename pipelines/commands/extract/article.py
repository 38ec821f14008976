"""`gleanery extract article`: the article on single pages."""

from collections.abc import Sequence

import click

from gleanery.readers.sources import Source
from pipelines.inputs import for_each_input, sources_argument
from pipelines.terminal import (
    explain_option,
    findings_as_json,
    json_option,
    print_findings,
    print_json,
    print_table,
    print_text,
)


@click.command()
@sources_argument
@click.option("--timezone", default="Asia/Shanghai", show_default=True, help="Zone of times shown without one.")
@explain_option
@json_option
def command(sources: Sequence[str], timezone: str, explain: bool, as_json: bool) -> None:
    """Show whether each page is an article, and its title, time, credits and body."""
    from datetime import datetime
    from zoneinfo import ZoneInfo

    from gleanery.project.domain_files import load_domain
    from gleanery.project.names import checked_argument
    from gleanery.project.site import check_timezone
    from gleanery.readers.articles.kind import NewsPageKind
    from gleanery.readers.articles.published import PageClock
    from gleanery.readers.articles.read import read_news_page
    from gleanery.readers.articles.vocabulary import compile_vocabulary

    zone = ZoneInfo(checked_argument("--timezone", check_timezone, timezone))
    words = compile_vocabulary(load_domain("news"))

    def show(given: Source) -> None:
        page = given.page()
        # Nobody knows when a file was saved, so "3 hours ago" means something only on a page fetched now.
        shown = read_news_page(page, words, PageClock(zone, datetime.now(zone) if given.url else None))
        article, is_article = shown.article, shown.kind is NewsPageKind.ARTICLE
        fields = {
            "title": article.title or None,
            "published": article.published_at or None,
            "published_precision": article.published_precision or None,
            "author": article.author or None,
            "source": article.source or None,
            "section": article.section or None,
        }
        if as_json:
            verdict = {"id": given.id, "is_article": is_article, "kind": shown.kind}
            line = {**verdict, **fields, "images": article.images, "text": article.text}
            print_json({**line, "explanation": findings_as_json(shown.findings)} if explain else line)
        elif is_article:
            rows = [*fields.items(), *(("image", image) for image in article.images)]
            print_table(None, [(name, value) for name, value in rows if value], title=given.name)
            print_text(article.text)
        else:
            print_text(f"{given.name}: not an article (kind: {shown.kind}).")
        if explain and not as_json:
            print_findings(shown.findings)

    for_each_input(sources, show)
