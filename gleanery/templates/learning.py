"""Learning a field template from a few pages whose values are known."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from statistics import mean

from gleanery.page.parse import Page
from gleanery.templates.fields import NEIGHBOURS, NO_LIST, FieldTemplate, Part, Place, read_field
from gleanery.templates.mentions import ValueMention, all_mentions, comparable, learn_cut, whole_mentions
from gleanery.templates.text_nodes import Cue, TextNode, TextNodes, key_of

# What each kind of cue is worth at best. The words around a value add up to as much as its markup and position
# together, since an optional row moves every later value but leaves each with its label.
STRENGTHS = {
    "path": 0.6, "route": 0.7, "rank": 0.6,
    "chain": 0.6, "near": 0.6, "element": 0.8, "block": 0.8, "link": 0.6,
    "label": 1.4, "labelled": 0.8, "label_start": 0.5, "section": 0.8, "column": 1.2, "earlier": 0.3, "next": 0.5,
    "shape": 0.7, "starts": 0.4, "ends": 0.4,
}  # fmt: skip
_OF_VALUE = ("shape", "starts", "ends")
PLAIN_TEXT_FACTOR = 0.7  # a text before a value that is not set as a label may be a value that the examples share
MIN_WEIGHT = 0.02  # lighter cues never decide a vote, and only make the stored template longer
MIN_LIKENESS = 0.15  # share of a mention's evidence that a mention on another page needs to be the same place
DISTINCT_MARKUP = 0.6  # share of the text nodes in some markup that must be the field's for the markup to identify it
REACHES = (NEIGHBOURS, NO_LIST, 1, 2, 3, 4, 5)  # in order of preference
MAX_VOTERS = 3
MAX_SEEDS = 40  # mentions on one page from which a place is tried
MAX_RIVALS = 40
FIXED_SURROUNDINGS_TRUST = 0.3  # a value that never varies, among texts that never vary, is likely a menu's entry


@dataclass(frozen=True)
class FieldExample:
    """A page and its values. A field with no values is absent from the page; one not named is unknown."""

    page: Page
    values: Mapping[str, Sequence[str]]


class _Sheet:
    """An example page, with statistics that all of its fields share."""

    def __init__(self, page: Page) -> None:
        self.nodes = TextNodes(page)
        self._counts: dict[bool, Counter[Cue]] = {}

    def counts(self, is_joined: bool) -> Counter[Cue]:
        if is_joined not in self._counts:
            self._counts[is_joined] = Counter(
                cue for node in self.nodes.of_kind(is_joined) for cue in node.cues.items()
            )
        return self._counts[is_joined]

    @cached_property
    def texts(self) -> set[str]:
        return {node.text for node in self.nodes.texts}


@dataclass(frozen=True)
class _Case:
    """One field on one example page."""

    sheet: _Sheet
    wanted: list[str]
    mentions: list[ValueMention]

    @cached_property
    def nodes(self) -> list[TextNode]:
        return list({id(mention.node): mention.node for mention in self.mentions}.values())

    @cached_property
    def counts(self) -> Counter[tuple[bool, Cue]]:
        return Counter((node.is_joined, cue) for node in self.nodes for cue in node.cues.items())


@dataclass(frozen=True)
class _Trial:
    """A candidate place, and the (page, value) index pairs that it read from the examples."""

    place: Place
    hits: frozenset[tuple[int, int]]
    mistakes: int


def learn_fields(examples: Sequence[FieldExample]) -> FieldTemplate:
    """Learn every field whose values are found on the examples. Three pages that differ are enough."""
    sheets = [_Sheet(example.page) for example in examples]
    fields = {}
    for name in dict.fromkeys(name for example in examples for name in example.values):
        known = [(sheet, e.values[name]) for sheet, e in zip(sheets, examples, strict=True) if name in e.values]
        parts, errors = _learn_field(known, whole_mentions)
        if errors:
            parts, errors = min((parts, errors), _learn_field(known, all_mentions), key=lambda learned: learned[1])
        if parts:
            fields[name] = parts
    return FieldTemplate(fields)


def reliable_fields(template: FieldTemplate, examples: Sequence[FieldExample]) -> FieldTemplate:
    """The fields that read most examples correctly, for when the known values are not from a person."""
    right: Counter[str] = Counter()
    for example in examples:
        for name, values in template.read(example.page).items():
            right[name] += comparable(values[0]) in map(comparable, example.values.get(name, ()))
    known = Counter(name for example in examples for name in example.values)
    return FieldTemplate({name: parts for name, parts in template.fields.items() if right[name] > known[name] / 2})


def _learn_field(
    known: Sequence[tuple[_Sheet, Sequence[str]]], locate: Callable[[str, TextNodes], list[ValueMention]]
) -> tuple[tuple[Part, ...], int]:
    """A field's parts, and how many values they miss or add on the examples."""
    cases = []
    for sheet, given in known:
        values = [value for value in given if comparable(value)]
        mentions = [mention for value in values[:MAX_SEEDS] for mention in locate(value, sheet.nodes)]
        cases.append(_Case(sheet, list(dict.fromkeys(map(comparable, values))), mentions))
    parts = _cover([_try(_place(members, cases), cases) for members in _same_places(cases)])
    read = (set(map(comparable, read_field(parts, case.sheet.nodes))) for case in cases)
    return parts, sum(len(values ^ set(case.wanted)) for values, case in zip(read, cases, strict=True))


def _same_places(cases: Sequence[_Case]) -> Iterator[list[tuple[_Case, TextNode]]]:
    """Group each mention with the most similar mention on each other page."""
    seen = set()
    shown = [case for case in cases if case.nodes]
    for case in shown:
        for seed in case.nodes[:MAX_SEEDS]:
            counts = case.sheet.counts(seed.is_joined)
            weights = {cue: STRENGTHS[cue[0]] / counts[cue] ** 0.5 for cue in seed.cues.items() if cue[1]}
            members = []
            for other in shown:
                likeness = [
                    (sum(weights.get(cue, 0) for cue in node.cues.items() if cue[0] not in _OF_VALUE), node)
                    for node in other.nodes
                    if node.is_joined == seed.is_joined
                ]
                best, node = max(likeness, key=lambda pair: pair[0], default=(0, seed))
                if best >= MIN_LIKENESS * sum(weights.values()):
                    members.append((other, node))
            identity = tuple(id(node) for _, node in members)
            if len(members) >= min(2, len(shown)) and identity not in seen:
                seen.add(identity)
                yield members
    if not seen:  # every page shows the value in a place of its own
        yield from ([(case, case.nodes[0])] for case in shown)


def _place(members: Sequence[tuple[_Case, TextNode]], cases: Sequence[_Case]) -> Place:
    is_joined = members[0][1].is_joined

    def precision(cue: Cue) -> float:
        right = sum(case.counts[is_joined, cue] for case in cases)
        return right / sum(case.sheet.counts(is_joined)[cue] for case in cases)

    support = Counter(cue for _, node in members for cue in node.cues.items() if cue[1])
    is_after_label = all(node.cues["label"] == node.cues["section"] for _, node in members)
    cues: dict[str, dict[str, float]] = defaultdict(dict)
    for (kind, said), count in support.items():
        weight = STRENGTHS[kind] * (count / len(members)) ** 2 * precision((kind, said)) ** 0.5
        weight *= PLAIN_TEXT_FACTOR if kind.startswith("label") and not is_after_label else 1
        if weight >= MIN_WEIGHT:
            cues[kind][said] = round(weight, 3)
    first = members[0][1]
    is_labelled = is_after_label and support["label", first.cues["label"]] == len(members) > 1
    place = Place(
        dict(cues),
        usual_score=0,
        is_joined=is_joined,
        needs_label=is_labelled and precision(("chain", first.cues["chain"])) < DISTINCT_MARKUP,
        rivals=_rivals(members),
        cut=learn_cut([[mention for mention in case.mentions if mention.node is node] for case, node in members]),
    )
    usual_score = max(mean(place.score(node) for _, node in members), MIN_WEIGHT)
    trust = usual_score * len(members) / len(cases) * (FIXED_SURROUNDINGS_TRUST if _is_fixed(members) else 1)
    return replace(place, usual_score=round(usual_score, 3), trust=round(trust, 3))


def _rivals(members: Sequence[tuple[_Case, TextNode]]) -> tuple[str, ...]:
    """Labels that, on several pages, stand before other values in the same markup."""
    pages: Counter[str] = Counter()
    for case, member in members:
        alike = (node for node in case.sheet.nodes.of_kind(member.is_joined) if node.chain == member.chain)
        own = {text for node in case.nodes for text in (node.cues["label"], key_of(node.text))}
        pages.update({node.cues["label"] for node in alike} - own - {"", "0"})
    return tuple(sorted(label for label, count in pages.items() if count > 1)[:MAX_RIVALS])


def _is_fixed(members: Sequence[tuple[_Case, TextNode]]) -> bool:
    case, node = members[0]
    around = case.sheet.nodes.texts[max(node.index - 4, 0) : node.end + 4]
    return all(text.text in other.sheet.texts for text in around for other, _ in members[1:])


def _try(place: Place, cases: Sequence[_Case]) -> _Trial:
    """Try a place on the examples, taking as many of a list's items as matches them best."""
    heads = [(number, case, found[0]) for number, case in enumerate(cases) if (found := place.find(case.sheet.nodes))]
    trials = []
    for reach in REACHES if any(len(case.wanted) > 1 for case in cases) else REACHES[:2]:
        variant, hits, mistakes = replace(place, reach=reach), set(), 0
        for number, case, head in heads:
            read = set(map(comparable, variant.values_at(head, case.sheet.nodes)))
            hits |= {(number, index) for index, value in enumerate(case.wanted) if value in read}
            mistakes += len(read.difference(case.wanted))
        trials.append(_Trial(variant, frozenset(hits), mistakes))
    return max(trials, key=lambda trial: len(trial.hits) - trial.mistakes)


def _cover(trials: list[_Trial]) -> tuple[Part, ...]:
    """Choose places until they show all the known values, each with the others that always agree with it."""
    trials = sorted(trials, key=lambda trial: -trial.place.trust)
    covered: set[tuple[int, int]] = set()
    parts: list[tuple[float, Part]] = []
    while trials:
        best = max(trials, key=lambda trial: len(trial.hits - covered) - trial.mistakes)
        if len(best.hits - covered) <= (best.mistakes if parts else 0):
            break
        covered |= best.hits
        agreeing = (t.place for t in trials if t is not best and t.hits == best.hits and t.mistakes <= best.mistakes)
        parts.append((mean(index for _, index in best.hits), (best.place, *agreeing)[:MAX_VOTERS]))
    return tuple(part for _, part in sorted(parts, key=lambda pair: pair[0]))
