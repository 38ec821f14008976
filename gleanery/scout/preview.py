"""A preview of a site that sends the scout ahead where scripts build its pages."""

from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory

from gleanery.crawl.chromium.click_paths import shape_name
from gleanery.crawl.chromium.program import has_browser
from gleanery.crawl.navigation.error_pages import FILLED_BY_SCRIPT
from gleanery.crawl.reading import PageKind
from gleanery.crawl.recipe import Recipe
from gleanery.messages import has_key
from gleanery.readers.preview import Preview, planned_project, preview_site
from gleanery.scout.notice import Needs
from gleanery.scout.rounds import NEEDS_BROWSER, send_scout
from gleanery.state.database import open_state


def scouted_preview(root: Path, url: str, domain: str, city: str | None = None, name: str | None = None) -> Preview:
    """As `preview_site`, with the recipe that the scout learned, if one was needed. Nothing is written."""
    preview = preview_site(root, url, domain, city, name)
    waiting = [
        page for page in preview.pages if page.kind is PageKind.SHELL or has_key(page.note, FILLED_BY_SCRIPT.key)
    ]
    if not waiting or preview.site.endpoints or preview.site.crawl.browser:
        return preview
    if not has_browser():
        return replace(preview, notes=[NEEDS_BROWSER])
    project, partition = planned_project(root, url, domain, city, name)
    site = partition.site.model_copy(update={"hosts": (*partition.site.hosts, *preview.hosts)})
    needs = Needs({shape_name(page.link.request.url): [page.link.request.url] for page in waiting})
    with TemporaryDirectory() as folder, open_state(Path(folder)) as state:
        scout = send_scout(project, replace(partition, site=site), state, Recipe(), needs)
    return replace(preview_site(root, url, domain, city, name, scout.recipe), notes=[*scout.gaps, *scout.notes])
