"""A field template: where a site's pages show each named value, and how it is read from a new page."""

import re
from collections import defaultdict
from collections.abc import Mapping
from dataclasses import asdict, dataclass
from itertools import islice
from typing import Any, Self

from gleanery.errors import GleaneryError
from gleanery.messages import Message
from gleanery.page.parse import Page
from gleanery.templates.text_nodes import MAX_TEXT_NODES, SEPARATORS, TextNode, TextNodes, key_of

# Confidence is a text node's share of the evidence that the examples had. Markup alone gives about 0.45, and so does a
# label alone; a text node with only the right kind of element and value stays under 0.3.
MIN_CONFIDENCE = 0.33
SURE_CONFIDENCE = 0.7
# Brings a text node that has the right position but another field's label under MIN_CONFIDENCE.
WRONG_LABEL_FACTOR = 0.5

NO_LIST, NEIGHBOURS = -1, 0
_JOINERS = frozenset({"", "and", "or", "with", "和", "与", "及", "或"})


@dataclass(frozen=True)
class Cut:
    """How a value is taken out of a longer text, as 1299 is out of `价格：1299元`."""

    before: str = ""
    after: str = ""
    between: str = ""
    """What separates several values in one text."""
    is_number: bool = False

    def apply(self, text: str) -> list[str]:
        if self.before and self.before in text:
            text = text.partition(self.before)[2]
        if self.is_number:
            return re.findall(r"\d(?:[\d,.]*\d)?(?:\s*[万亿])?", text)[:1]
        if self.after and self.after in text:
            text = text.rpartition(self.after)[0] if text.endswith(self.after) else text.partition(self.after)[0]
        parts = text.split(self.between) if self.between else [text]
        return [value for part in parts if (value := part.strip(SEPARATORS))]


@dataclass(frozen=True)
class Place:
    """One location of a value on a page, found by a weighted vote of its cues."""

    cues: Mapping[str, Mapping[str, float]]
    """For each kind of cue, the weight of each thing that it said in the examples."""
    usual_score: float
    trust: float = 1
    is_joined: bool = False
    needs_label: bool = False
    """Its markup is shared with other fields, so only the label tells it from them."""
    rivals: tuple[str, ...] = ()
    """Labels of other values in the same markup."""
    reach: int = NO_LIST
    """How many levels up a list's container is; NEIGHBOURS takes only values that follow at once."""
    cut: Cut = Cut()

    def usual(self, kind: str) -> str:
        """The commonest value of one kind of cue among the examples."""
        said = self.cues.get(kind, {})
        return max(said, key=said.__getitem__, default="")

    def score(self, node: TextNode) -> float:
        cues = node.cues
        score = sum([weights.get(cues[kind], 0) for kind, weights in self.cues.items()])
        if score < self.usual_score * MIN_CONFIDENCE:
            return score
        has_label = any(cues[kind] in self.cues.get(kind, ()) for kind in ("label", "label_start"))
        if not has_label and (self.needs_label or cues["label"] in self.rivals):
            score *= WRONG_LABEL_FACTOR
        # Where a value is left blank, the next label stands just where the value would have.
        key = key_of(node.text)
        is_known_label = key in self.rivals or ("0" not in key and key == self.usual("next"))
        signs = (node.text[-1:] in (":", "：")) + (is_known_label and (node.is_label or has_label))
        return score * WRONG_LABEL_FACTOR**signs

    def find(self, nodes: TextNodes) -> tuple[TextNode, float] | None:
        """The best matching text node and its confidence, if any matches."""
        candidates = (node for node in nodes.of_kind(self.is_joined) if node.text.strip(SEPARATORS))
        best = max(candidates, key=self.score, default=None)
        confidence = self.score(best) / self.usual_score if best else 0
        return (best, min(confidence, 1)) if best and confidence >= MIN_CONFIDENCE else None

    def values_at(self, head: TextNode, nodes: TextNodes) -> list[str]:
        return [value for node in (head, *self._rest_of_list(head, nodes)) for value in self.cut.apply(node.text)]

    def _rest_of_list(self, head: TextNode, nodes: TextNodes) -> list[TextNode]:
        if self.reach == NO_LIST:
            return []
        container = [head.element, *islice(head.element.iterancestors(), max(self.reach - 1, 0) + (not self.reach))][-1]
        joined = {node.index: node for node in nodes.joined if node.chain == head.chain} if self.is_joined else None
        rest, end = [], head.end
        is_announced = is_item = head.element.tag in ("a", "li")
        for text in islice(nodes.texts, head.end, None):
            if text.index < end:
                continue
            if text.element is not container and container not in text.element.iterancestors():
                break
            node = text if joined is None else joined.get(text.index)
            key = key_of(text.text)
            if key in _JOINERS or (key == head.cues["label"] and (text.is_label or text.chain != head.chain)):
                is_announced = is_announced or text.text not in (":", "：")
            elif key in self.rivals or (text.is_label and not head.is_label and text.element is not container):
                break
            elif node and _are_alike(node, head) and (self.reach or is_announced):
                rest.append(node)
                end, is_announced = node.end, is_item
            elif self.reach == NEIGHBOURS:
                break
        return rest


def _are_alike(one: TextNode, other: TextNode) -> bool:
    """Whether two nodes are items of one list: the same path, and the same last step unless they are `li`."""
    if [step.partition("[")[0] for step in one.path] != [step.partition("[")[0] for step in other.path]:
        return False
    return one.chain[-1] == other.chain[-1] or one.element.tag == "li"


Part = tuple[Place, ...]
"""Places that show the same thing, and vote on it."""


@dataclass(frozen=True)
class FieldTemplate:
    fields: Mapping[str, tuple[Part, ...]]
    """A field has several parts when its values sit apart, as the lines of an address may."""

    def read(self, page: Page) -> dict[str, list[str]]:
        """The values of each field that the page shows."""
        if not self.fields:
            return {}
        nodes = TextNodes(page, MAX_TEXT_NODES)
        if nodes.is_cut:
            raise GleaneryError(Message("lessons.too_many_texts", limit=MAX_TEXT_NODES))
        return {name: values for name, parts in self.fields.items() if (values := read_field(parts, nodes))}

    def label(self, name: str) -> str:
        """The words that stood before a field in most examples, in the form in which labels are compared."""
        place = self.fields[name][0][0]
        return key_of(place.cut.before) or place.usual("label")

    def to_stored(self) -> dict[str, Any]:
        return {name: [[asdict(place) for place in part] for part in parts] for name, parts in self.fields.items()}

    @classmethod
    def from_stored(cls, stored: dict[str, Any]) -> Self:
        def place(kept: dict[str, Any]) -> Place:
            return Place(**{**kept, "rivals": tuple(kept["rivals"]), "cut": Cut(**kept["cut"])})

        return cls({name: tuple(tuple(map(place, part)) for part in parts) for name, parts in stored.items()})


def read_field(parts: tuple[Part, ...], nodes: TextNodes) -> list[str]:
    """A field's distinct values in the examples' order, except that doubtful ones come last."""
    found = sorted((_vote(part, nodes) for part in parts), key=lambda vote: vote[1] < SURE_CONFIDENCE)
    return list(dict.fromkeys(value for values, _ in found for value in values))


def _vote(part: Part, nodes: TextNodes) -> tuple[tuple[str, ...], float]:
    votes: dict[tuple[str, ...], float] = defaultdict(float)
    best: dict[tuple[str, ...], float] = defaultdict(float)
    for place in part:
        if (found := place.find(nodes)) and (values := tuple(place.values_at(found[0], nodes))):
            votes[values] += place.trust * found[1] ** 3
            best[values] = max(best[values], found[1])
    winner = max(votes, key=votes.__getitem__, default=())
    fuller = (values for values in votes if best[values] >= SURE_CONFIDENCE and _is_abridged(winner, values))
    winner = max(fuller, key=votes.__getitem__, default=winner)
    return winner, best[winner]


def _is_abridged(short: tuple[str, ...], full: tuple[str, ...]) -> bool:
    """Whether `short` abbreviates `full`, as a breadcrumb cuts a title or a byline names only the first author."""
    if len(short) == len(full) == 1:
        return short[0].endswith(("..", "…")) and short != full and full[0].startswith(short[0].rstrip(".… "))
    return set(short) < set(full)
