"""Trees of bare links, such as each project's name above the links to its buildings."""

from itertools import islice

from gleanery.crawl.reading import Link, Role
from gleanery.page.links import link_text
from gleanery.page.parse import Element
from gleanery.page.visible import shown_text
from gleanery.readers.tables.analysed_page import AnalysedPage
from gleanery.readers.tables.link_words import is_short
from gleanery.text.actions import is_action_word
from gleanery.text.normal import collapse

_BRANCHES = frozenset({"ul", "ol", "dd", "div", "p", "td"})
_MAX_WRAPPERS = 4


def tree_links(analysed: AnalysedPage) -> dict[Link, str]:
    """Each link such as 1号楼, with the title of the branch that holds it. Empty unless the page is a tree."""
    links = [one for one in analysed.clicker.page.root.iter("a") if analysed.words.record_named(link_text(one))]
    holders = {holder for link in links for holder in (link, *link.iterancestors())}
    titles = {link: title for link in links if (title := _title_above(link, holders))}
    is_nested = all(len(list(link.iterancestors("li"))) > 1 for link in titles)
    if len(set(titles.values())) < 2 and not is_nested:
        return {}  # one title is the heading of the page
    named = {link: title for link, title in titles.items() if _may_be_name(title, analysed)}
    requests = {link: request for link in named if (request := analysed.clicker.click(link))}
    return {Link(request, Role.SECTION, link_text(link)): named[link] for link, request in requests.items()}


def _title_above(link: Element, holders: set[Element]) -> str:
    """The text just before the nearest block around a link. `holders` are the links and all that is around them."""
    for branch in islice(link.iterancestors(), _MAX_WRAPPERS):
        if branch.tag in _BRANCHES and (parent := branch.getparent()) is not None:
            before = next((one for one in branch.itersiblings(preceding=True) if one not in holders), None)
            own_text = collapse(parent.text or "")
            if title := own_text or ("" if before is None else collapse(before.tail or "") or shown_text(before)):
                return title.strip(" :：+-▸▾")
    return ""


def _may_be_name(title: str, analysed: AnalysedPage) -> bool:
    return is_short(title) and not is_action_word(title) and not analysed.words.is_table_name(title)
