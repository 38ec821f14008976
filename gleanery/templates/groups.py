"""Page templates learned without examples: pages grouped by structure, with fixed texts, slots and record links."""

from collections import Counter, defaultdict
from collections.abc import Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from typing import Any, Self
from urllib.parse import urlsplit

from gleanery.page.noise import is_noise
from gleanery.page.parse import Page
from gleanery.templates.text_nodes import MAX_LABEL_LENGTH, SEPARATORS, TextNode, TextNodes, link_pattern

SAMPLED_TEXTS = 20_000  # of each page, which is enough to tell its structure
SAMPLED_SIBLINGS = 30  # rows of a table or items of a list; the others repeat their markup
# Pages of one kind share nearly all their markup. Two kinds on one site share its frame, which is discounted, and
# then have under half in common.
MIN_SIMILARITY = 0.6
FRAME_WEIGHT = 0.1
MIN_FIXED_SHARE = 0.8  # of a group's pages show a fixed text; optional rows keep it from being all
MIN_REPEATS = 3  # texts in one markup, on the fullest page, that make a set
MAX_LISTED = 200  # fixed texts or slots of one group
MAX_SAMPLES = 3
MAX_SAMPLE_LENGTH = 200


@dataclass(frozen=True)
class Slot:
    """Something that varies from page to page: one value, or a set of them."""

    markup: str
    label: str
    is_set: bool
    samples: Mapping[str, Sequence[str]]
    """Its first values on some pages, by the page's key."""


@dataclass(frozen=True)
class RecordLinks:
    markup: str
    pattern: str
    most_per_page: int
    """Among the sampled siblings, so a page may have more."""


@dataclass(frozen=True)
class PageTemplate:
    name: str
    """The pattern of its pages' addresses."""
    pages: Sequence[str]
    markup: Sequence[str]
    """The chains of elements that hold text on most of its pages."""
    fixed: Sequence[str]
    slots: Sequence[Slot]
    links: Sequence[RecordLinks]
    version: int = 1

    @classmethod
    def from_stored(cls, stored: dict[str, Any]) -> Self:
        slots, links = [Slot(**slot) for slot in stored["slots"]], [RecordLinks(**link) for link in stored["links"]]
        return cls(**{**stored, "slots": slots, "links": links})


def address_pattern(url: str) -> str:
    return "/" + link_pattern(urlsplit(url)._replace(scheme="", netloc="").geturl())


def similarity(one: Iterable[Hashable], other: Iterable[Hashable], frame: frozenset[Hashable] = frozenset()) -> float:
    """The share of their markup that two pages or templates have in common."""

    def weigh(chains: frozenset[Hashable]) -> float:
        return len(chains - frame) + FRAME_WEIGHT * len(chains & frame)

    first, second = frozenset(one), frozenset(other)
    return weigh(first & second) / (weigh(first | second) or 1)


def learn_page_templates(pages: Mapping[str, Page]) -> list[PageTemplate]:
    """One template for each structure among the pages, the largest group first."""
    nodes = {key: TextNodes(pages[key], SAMPLED_TEXTS, SAMPLED_SIBLINGS).texts for key in sorted(pages)}
    markups = {key: frozenset(node.cues["near"] for node in texts) for key, texts in nodes.items()}
    patterns = {key: address_pattern(pages[key].url) for key in nodes}
    # Only across addresses of several kinds can shared markup be told to be the site's frame.
    frame = frozenset.intersection(*markups.values()) if len(set(patterns.values())) > 1 else frozenset()
    groups: list[list[str]] = []
    for key, markup in markups.items():
        near = [
            group
            for group in groups
            if any(
                similarity(markup, markups[other], frozenset() if patterns[key] == patterns[other] else frame)
                >= MIN_SIMILARITY
                for other in group
            )
        ]
        groups = [group for group in groups if group not in near]
        groups.append(sorted([key, *(other for group in near for other in group)]))
    return [
        _template(Counter(patterns[key] for key in group).most_common(1)[0][0], {key: nodes[key] for key in group})
        for group in sorted(groups, key=lambda group: (-len(group), group))
    ]


def _template(name: str, pages: Mapping[str, Sequence[TextNode]]) -> PageTemplate:
    chains = Counter(chain for texts in pages.values() for chain in {node.cues["near"] for node in texts})
    shown = Counter(pair for texts in pages.values() for pair in dict.fromkeys(map(_identity, texts)))

    def is_fixed(node: TextNode) -> bool:
        if len(pages) == 1:
            return node.is_label
        return shown[_identity(node)] >= (MIN_FIXED_SHARE * len(pages) if not node.is_label else 2)

    fixed: dict[str, None] = {}
    values: dict[tuple[str, str], dict[str, list[str]]] = defaultdict(lambda: defaultdict(list))
    for key, texts in pages.items():
        label = ""
        for node in texts:
            if not (bare := node.text.strip(SEPARATORS)):
                continue
            if is_fixed(node):
                fixed[bare[:MAX_SAMPLE_LENGTH]] = None
                label = bare if len(bare) <= MAX_LABEL_LENGTH else ""
            else:
                own, colon, rest = bare.partition("：")
                label, bare = (own, rest) if colon and len(own) <= MAX_LABEL_LENGTH else (label, bare)
                values[node.cues["near"], node.cues["column"] or label][key].append(bare.strip()[:MAX_SAMPLE_LENGTH])
                label = ""
    slots = [
        Slot(
            markup,
            label,
            max(map(len, found.values())) >= MIN_REPEATS,
            {key: texts[:MAX_SAMPLES] for key, texts in list(found.items())[:MAX_SAMPLES]},
        )
        for (markup, label), found in values.items()
        if len(found) >= len(pages) / 2
    ]
    markup = sorted(chain for chain, count in chains.items() if count > len(pages) / 2)
    return PageTemplate(name, list(pages), markup, list(fixed)[:MAX_LISTED], slots[:MAX_LISTED], _record_links(pages))


def _identity(node: TextNode) -> tuple[str, str]:
    return node.cues["near"], node.text


def _record_links(pages: Mapping[str, Sequence[TextNode]]) -> list[RecordLinks]:
    """Links that repeat in one markup, lead to addresses of one kind, and are not the same on every page."""
    found: dict[tuple[str, str], dict[str, set[str]]] = defaultdict(lambda: defaultdict(set))
    is_menu_part = cache(is_noise)  # neighbouring links share nearly all their ancestors
    for key, texts in pages.items():
        for node in texts:
            line = [node.element, *node.element.iterancestors()] if node.cues["link"] else []
            href = next((each.get("href") for each in line if each.tag == "a"), None)
            if href and not any(map(is_menu_part, line)):
                found[node.cues["near"], node.cues["link"]][key].add(href)
    links = []
    for (markup, pattern), hrefs in found.items():
        most = max(map(len, hrefs.values()))
        is_menu = len(hrefs) > 1 and len(set().union(*hrefs.values())) == most
        if most >= MIN_REPEATS and not is_menu:
            links.append(RecordLinks(markup, pattern, most))
    return sorted(links, key=lambda link: -link.most_per_page)
