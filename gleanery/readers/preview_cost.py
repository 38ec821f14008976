"""Estimating a site's size and cost from the few pages of its preview."""

from collections import Counter
from typing import NamedTuple

from gleanery.crawl.cost import SiteCost, estimate_cost
from gleanery.crawl.reading import Link, PageKind, Role
from gleanery.page.addresses import url_shape
from gleanery.readers.preview import PagePreview, Preview


class PreviewCost(NamedTuple):
    cost: SiteCost
    is_lower_bound: bool
    """A list has a pager, and does not say how long it is."""


def preview_cost(preview: Preview) -> PreviewCost:
    """Each previewed page stands for all the links like its own on the page above it."""
    pages = records = 0
    is_lower_bound = False
    above: list[Counter[object]] = []  # by depth, the links of each kind that no previewed page stands for yet
    met: set[str] = set()
    for page in preview.pages:
        if page.kind is PageKind.DEAD:
            continue
        del above[page.depth :]
        alike = above[-1].pop(_kind(page.link), 0) if above else 1
        count = alike * _list_pages(preview, page)
        is_lower_bound |= page.list_pages is None
        pages += count - (alike if above else 0)  # the page above has counted each link once
        records += count if page.kind is PageKind.DETAIL else 0
        met.add(page.link.request.key)
        links = {link.request.key: link for link in page.links if link.role is not Role.FILTER}
        onward = Counter[object]()
        for key in links.keys() - met:  # a menu is the same on every page, and a row's link is not
            onward[_kind(links[key])] += count if links[key].role in (Role.RECORD, Role.PART) else alike
        met |= links.keys()
        pages += onward.total()
        above.append(onward)
    cost = estimate_cost(preview.site, preview.pages[0].url, pages, lists=pages - records)
    return PreviewCost(cost, is_lower_bound)


def _list_pages(preview: Preview, page: PagePreview) -> int:
    """A news site's lists are read only so far back."""
    count = page.list_pages or 1
    return min(count, preview.site.news.back_pages) if preview.site.domain == "news" else count


def _kind(link: Link) -> object:
    return link.role, url_shape(link.request.url)
