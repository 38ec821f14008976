"""The model of a site: its pages in groups, by structure, address shape and the links that lead to them.

This module only computes. `judge.py` feeds it from the snapshot store and acts on its answers.
"""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple, Self

from gleanery.crawl.reading import PageKind, Role, SampleCards
from gleanery.page.structure import Marks
from gleanery.templates.fields import FieldTemplate
from gleanery.templates.groups import MIN_SIMILARITY, similarity
from gleanery.templates.sample_cards import card_marks
from gleanery.weights import weigh

MAX_GROUPS = 60
MAX_SHAPES = 50  # of one group
FRAME_SHARE = 0.8  # of the lists, and of the records' pages, have a mark that belongs to the site's frame
# A page joins a group at `MIN_SIMILARITY` points. Address and link help, but cannot make up for another structure.
FIT_WEIGHTS = {"like_structure": 1.0, "same_address_shape": 0.2, "linked_as_this_kind": 0.15}
MIN_LEAD = 0.1  # in points, over every group of the kind that the page took itself for
MIN_TEACHERS = 2  # sure pages; one is enough where the link, and for a record the address, agree with it

MIN_SURE_RECORDS = 4  # before a site is taken to have shown its records' addresses
MIN_SIBLINGS = 2  # pages with data at like addresses, before one without data is suspect
MIN_OWN_TEMPLATE = 10  # marks that a page with links must add to count as another template, and not as a notice
# The share of a page's own marks under which it is no longer that page. A category may empty, and lose its cards.
MIN_KEPT, MIN_KEPT_BY_SECTION = 0.5, 0.2

_KIND_OF_ROLE: dict[str, PageKind] = {Role.RECORD: PageKind.DETAIL, Role.PAGER: PageKind.LIST}
_DATA_KINDS = (PageKind.LIST, PageKind.DETAIL)


class PageType(NamedTuple):
    """All that the model knows of a page. Most pages of a large site are of a few types."""

    shape: str
    marks: Marks
    kind: PageKind
    """What the page took itself for."""
    role: str
    """`record` or `pager` if such a link leads to it, from any page."""
    has_many_records: bool
    has_links: bool

    @property
    def is_sure(self) -> bool:
        """Whether the page's reading and the way to it agree."""
        if self.kind is PageKind.DETAIL:
            return self.role == Role.RECORD
        return self.kind is PageKind.LIST and self.has_many_records and self.role != Role.RECORD


@dataclass
class PageGroup:
    kind: PageKind
    marks: Marks
    """Those of its commonest type of page."""
    shapes: dict[str, int] = field(default_factory=dict)
    """Its pages at each address shape; only the sure ones if it has any."""
    roles: dict[str, int] = field(default_factory=dict)
    pages: int = 0
    sure_pages: int = 0
    furniture: Sequence[str] = ()
    fields: FieldTemplate = field(default_factory=lambda: FieldTemplate({}))
    cards: SampleCards | None = None

    def add(self, page: PageType, count: int) -> None:
        self.pages += count
        self.sure_pages += count * page.is_sure
        self.roles[page.role] = self.roles.get(page.role, 0) + count
        if (page.is_sure or not self.sure_pages) and (page.shape in self.shapes or len(self.shapes) < MAX_SHAPES):
            self.shapes[page.shape] = self.shapes.get(page.shape, 0) + count

    def to_stored(self) -> dict[str, Any]:
        return vars(self) | {
            "marks": sorted(self.marks),
            "fields": self.fields.to_stored(),
            "cards": [*(self.cards or ())],
        }

    @classmethod
    def from_stored(cls, stored: dict[str, Any]) -> Self:
        kind, marks, fields = PageKind(stored["kind"]), frozenset(stored["marks"]), stored["fields"]
        cards = SampleCards(*stored["cards"]) if stored.get("cards") else None
        return replace(cls(**stored), kind=kind, marks=marks, fields=FieldTemplate.from_stored(fields), cards=cards)


class Placement(NamedTuple):
    group: int | None = None
    kind: PageKind | None = None
    """The group's kind, where it overrules the page's."""
    is_notice: bool = False


@dataclass
class SiteModel:
    frame: Marks = frozenset()
    """The marks of the header, menus and footer, which say little about a page's kind."""
    groups: list[PageGroup] = field(default_factory=list)

    def place(self, page: PageType) -> Placement:
        """The page's group, and what follows from it. A sure page is never overruled."""
        if page.kind is PageKind.OTHER and self._is_out_of_place(page):
            return Placement(is_notice=True)
        fits = sorted((-self._fit(page, group), number) for number, group in enumerate(self.groups))
        ranked = [(-fit, number, self.groups[number]) for fit, number in fits]
        rival = max((fit for fit, _, group in ranked if group.kind is page.kind and group.sure_pages), default=0)
        for fit, number, group in () if page.is_sure else ranked:
            if fit >= max(MIN_SIMILARITY, rival + MIN_LEAD) and self._may_teach(group, page):
                return Placement(number, group.kind)
        own = (number for fit, number, group in ranked if fit >= MIN_SIMILARITY and group.kind is page.kind)
        return Placement(next(own, None))

    def kind_by_address(self, page: PageType) -> PageKind | None:
        """For a page that no row leads to: what the addresses of the sure records make it, if not what it seems."""
        sure = [group for group in self.groups if group.kind is PageKind.DETAIL and group.sure_pages]
        if page.role or sum(group.sure_pages for group in sure) < MIN_SURE_RECORDS:
            return None
        alike = [group for group in sure if page.shape in group.shapes]
        if page.kind is PageKind.DETAIL:
            return None if alike or any(len(group.shapes) >= MAX_SHAPES for group in sure) else PageKind.OTHER
        is_sibling = page.kind is PageKind.OTHER and any(self._fit(page, group) >= MIN_SIMILARITY for group in alike)
        return PageKind.DETAIL if is_sibling else None

    def cards_for(self, page: PageType) -> SampleCards | None:
        """The cards of the most similar list, for a page that has their markup and yet showed at most one record."""
        lists = (group for group in self.groups if group.cards and card_marks(group.cards) <= page.marks)
        best = None if page.has_many_records else max(lists, key=lambda group: self._fit(page, group), default=None)
        return best.cards if best and self._fit(page, best) >= MIN_SIMILARITY else None

    def is_notice(self, expected: Marks, marks: Marks, role: str, has_links: bool) -> bool:
        """Whether a page without data is something else than the page expected, and not that page emptied."""
        if has_links and len(marks - expected) >= MIN_OWN_TEMPLATE:
            return False
        own = expected - self.frame or expected
        is_section = role in (Role.SECTION, Role.QUERY, Role.EXPLORE)
        return len(own & marks) < (MIN_KEPT_BY_SECTION if is_section else MIN_KEPT) * len(own)

    def _fit(self, page: PageType, group: PageGroup) -> float:
        return weigh(
            FIT_WEIGHTS,
            like_structure=similarity(page.marks, group.marks, self.frame),
            same_address_shape=page.shape in group.shapes,
            linked_as_this_kind=_KIND_OF_ROLE.get(page.role) is group.kind,
        ).total

    def _may_teach(self, group: PageGroup, page: PageType) -> bool:
        is_at_like_address = page.shape in group.shapes
        is_linked_alike = _KIND_OF_ROLE.get(page.role) is group.kind
        needed = 1 if is_linked_alike and (is_at_like_address or page.role == Role.PAGER) else MIN_TEACHERS
        if group.kind is page.kind or group.sure_pages < needed:
            return False
        if group.kind is PageKind.DETAIL:  # an About page has the articles' template, but no row leads to it
            return is_linked_alike
        # Until the site has shown what a record's page looks like, a likeness to its lists proves too little.
        knows_records = any(other.kind is PageKind.DETAIL and other.sure_pages for other in self.groups)
        return page.kind is PageKind.OTHER or knows_records or is_linked_alike

    def _is_out_of_place(self, page: PageType) -> bool:
        """Whether a row or a pager leads to it, at an address of pages with data, and it looks like none of them."""
        siblings = [group for group in self.groups if group.kind in _DATA_KINDS and page.shape in group.shapes]
        if not page.role or sum(group.shapes[page.shape] for group in siblings) < MIN_SIBLINGS:
            return False
        return all(self.is_notice(group.marks, page.marks, page.role, page.has_links) for group in siblings)

    def to_stored(self) -> dict[str, Any]:
        return {"frame": sorted(self.frame), "groups": [group.to_stored() for group in self.groups]}

    @classmethod
    def from_stored(cls, stored: dict[str, Any]) -> Self:
        return cls(frozenset(stored["frame"]), [PageGroup.from_stored(group) for group in stored["groups"]])


def learn_site_model(types: Sequence[tuple[PageType, int]]) -> SiteModel:
    """Group the types of page, each given with its number of pages. The answer does not depend on their order."""
    ordered = sorted(types, key=_rank)
    model = SiteModel(_frame(ordered))
    for page, count in ordered:  # the sure pages found the groups, and the others join them or found their own
        number = model.place(page).group
        if number is not None:
            model.groups[number].add(page, count)
        elif len(model.groups) < MAX_GROUPS:
            model.groups.append(PageGroup(page.kind, page.marks))
            model.groups[-1].add(page, count)
    return model


def _rank(counted: tuple[PageType, int]) -> tuple[object, ...]:
    page, count = counted
    return not page.is_sure, -count, page.shape, sorted(page.marks), *page[2:]


def _frame(types: Sequence[tuple[PageType, int]]) -> Marks:
    """What lists and records' pages have in common or, if all are of one kind, what its address shapes have."""
    shown = [(page, count) for page, count in types if page.kind in _DATA_KINDS]
    kinds = [[each for each in shown if each[0].kind is kind] for kind in _DATA_KINDS]
    if all(kinds):
        return _usual(kinds[0]) & _usual(kinds[1])
    commonest = {page.shape: page.marks for page, _ in reversed(shown)}
    return frozenset.intersection(*commonest.values()) if len(commonest) > 1 else frozenset()


def _usual(types: Sequence[tuple[PageType, int]]) -> Marks:
    types = [each for each in types if each[0].is_sure] or types
    counts: Counter[int] = Counter()
    for page, count in types:
        counts.update(dict.fromkeys(page.marks, count))
    needed = FRAME_SHARE * sum(count for _, count in types)
    return frozenset(mark for mark, count in counts.items() if count >= needed)
