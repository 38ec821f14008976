"""Labels and values that the markup sets apart, with or without a colon: `dl`, and blocks of two parts."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence

from gleanery.tables.found import Pair, pattern_of
from gleanery.tables.headers import HeaderDetector, mean
from gleanery.tables.labels import form_of, label_score
from gleanery.tables.outline import NEW_LINE, Node
from gleanery.text.labels import COLONS, KNOWN, POSSIBLE, TYPICAL, UNLIKELY, clean_label
from gleanery.text.pairs import inline_pairs, starts_with_pair

# A block with more runs of text than this is a region of the page, not a value.
MAX_VALUE_RUNS = 40
_LABEL_CLASS = re.compile(r"label|lbl|\bkey|term|\b(?:dt|th|k)\b", re.IGNORECASE)
_HEADINGS = frozenset({"h1", "h2", "h3", "h4", "h5", "h6"})


def labelled_blocks(judge: HeaderDetector, used: bytearray) -> Iterator[Pair]:
    """Pairs that only the markup shows, or whose values are blocks."""
    for slot in judge.outline.slots:
        if slot[0].tag == "dl":
            pairs = [pair for node in slot for pair in _definitions(node, judge)]
        elif slot[0].tag in ("tr", "tbody", "table", "a"):
            continue
        else:
            pairs = [pair for run in _adjacent(slot, judge) for pair in _if_labels(run, judge)]
            pairs = _captioned(slot, judge) + pairs
            pairs += [pair for node in slot if len(node.children) > 3 for pair in _alternating(node, judge)]
        for pair in pairs:
            if used.find(1, pair.start, pair.end) < 0:
                used[pair.start : pair.end] = b"\1" * (pair.end - pair.start)
                yield pair


def _definitions(node: Node, judge: HeaderDetector) -> Iterator[Pair]:
    outline = judge.outline
    parts = [part for child in node.children for part in (child.children if child.tag == "div" else [child])]
    terms = [at for at, part in enumerate(parts) if part.tag == "dt"]
    if len(terms) > 2 and all(sum(map(str.isdigit, outline.text(parts[at].start, parts[at].end))) > 3 for at in terms):
        return  # dates or serial numbers, each of which leads a record
    for at, stop in zip(terms, [*terms[1:], len(parts)], strict=False):
        term, values = parts[at], [part for part in parts[at + 1 : stop] if part.tag == "dd"]
        values = [one for one in values if outline.text(one.start, one.end) not in ("", "?", "？")] or values
        if not values or term.start == term.end or values[-1].end - term.start > MAX_VALUE_RUNS:
            continue
        label, value = outline.text(term.start, term.end), outline.text(values[0].start, values[-1].end)
        score = label_score(label, judge.vocabulary)
        is_title = outline.is_link[term.start] or (
            len(terms) == 1 and (starts_with_pair(value) or (len(values) > 1 and score < TYPICAL))
        )
        is_label = score >= KNOWN or (score > (0 if len(terms) > 1 else UNLIKELY) and not is_title)
        if is_label and not outline.has_control(values[0]):
            yield Pair(clean_label(label), value, term.start, values[-1].end, values[0], f"{node.step} > dt + dd")


def _adjacent(slot: Sequence[Node], judge: HeaderDetector) -> Iterator[list[Pair]]:
    """Runs of neighbouring blocks that each consist of a short first element and the rest."""
    run: list[Pair] = []
    for node in slot:
        if 1 < node.end - node.start <= MAX_VALUE_RUNS and (pair := _split(node, judge)):
            if run and pair.start - run[-1].end > 2:
                yield run
                run = []
            run.append(pair)
    if run:
        yield run


def _split(node: Node, judge: HeaderDetector) -> Pair | None:
    outline = judge.outline
    parts = [child for child in node.children if child.end > child.start]
    if not parts or parts[0].start != node.start or parts[0].end == node.end or outline.is_link[node.start]:
        return None
    head = parts[0]
    if head.end - head.start > 4 or outline.taken[node.start] or outline.has_control(node):
        return None
    label = outline.text(head.start, head.end)
    if not label_score(label, judge.vocabulary) or NEW_LINE in outline.gaps[head.start + 1 : head.end]:
        return None
    is_one_value = len(parts) <= 2 or NEW_LINE not in outline.gaps[head.end + 1 : node.end]
    if not is_one_value or (len(parts) > 2 and parts[1].tag == parts[2].tag == head.tag and not _is_marked(head)):
        return None
    if node.end - head.end > 3 and _is_marked(outline.owners[head.end]) and not _is_marked(head):
        return None  # a section's title over its pairs
    value = outline.text(head.end, node.end)
    if label.endswith(COLONS) or value.startswith(COLONS) or (("：" in value or ":" in value) and inline_pairs(value)):
        return None  # the reader of colons knows better where such a value ends
    return Pair(clean_label(label), value, node.start, node.end, node, pattern_of(node, head))


def _is_marked(head: Node) -> bool:
    return head.tag in ("label", "dt") or _LABEL_CLASS.search(head.attributes.get("class", "")) is not None


def _head_of(pair: Pair) -> Node:
    return next(child for child in pair.node.children if child.end > child.start)


def _without_figures(run: list[Pair], judge: HeaderDetector) -> list[Pair]:
    """Leave out the blocks of another markup that begin with a value, such as `3室2厅` over a remark."""
    scores: dict[str, list[float]] = {}
    for pair in run:
        scores.setdefault(_head_of(pair).step, []).append(label_score(pair.label, judge.vocabulary))
    figures = {step for step, own in scores.items() if mean(own) < POSSIBLE - 0.1}
    return [pair for pair in run if _head_of(pair).step not in figures] or run


def _if_labels(run: list[Pair], judge: HeaderDetector) -> list[Pair]:
    """Accept a run as pairs unless, like a `name, price` list, it has no colons and values all of one type."""
    run = _without_figures(run, judge)
    scores = [label_score(pair.label, judge.vocabulary) for pair in run]
    head = _head_of(run[0])
    is_marked = _is_marked(head)
    if len(run) == 1:
        return run if scores[0] >= KNOWN and head.tag not in _HEADINGS else []
    if is_marked or mean(scores) >= (TYPICAL + POSSIBLE) / 2:
        return run
    form, count = Counter(form_of(pair.value) for pair in run).most_common(1)[0]
    is_linked = mean(judge.outline.is_link[pair.end - 1] for pair in run) > 0.5
    is_varied = count < len(run) * (1 if form == "a" else 0.6) and len({pair.label for pair in run}) == len(run)
    is_varied = is_varied and not is_linked
    return run if len(run) > 2 and is_varied and mean(scores) >= POSSIBLE - 0.05 and head.tag not in _HEADINGS else []


def _captioned(slot: Sequence[Node], judge: HeaderDetector) -> list[Pair]:
    """Figures with their labels below them."""
    outline, pairs = judge.outline, []
    nodes = [node for node in slot if len(node.children) == 2 and 1 < node.end - node.start <= 4]
    for node in nodes if len(nodes) > 1 else ():
        figure, caption = node.children
        if (
            figure.start == node.start < figure.end == caption.start == node.end - 1
            and not outline.is_link[caption.start]
        ):
            value, label = outline.text(figure.start, figure.end), outline.texts[caption.start]
            if label_score(value, judge.vocabulary) <= POSSIBLE <= label_score(label, judge.vocabulary):
                pairs.append(Pair(label, value, node.start, node.end, node, pattern_of(node, caption)))
    is_worded = mean(label_score(pair.label, judge.vocabulary) for pair in pairs) > TYPICAL - 0.1
    return pairs if is_worded and len(pairs) > max(1, 0.7 * len(nodes)) else []


def _alternating(node: Node, judge: HeaderDetector) -> list[Pair]:
    """Siblings that are a label, a value, a label and a value."""
    outline, parts = judge.outline, [child for child in node.children if child.tag not in ("br", "hr")]
    if len(parts) % 2 or len(parts) < 4 or any(not 0 < part.end - part.start <= 2 for part in parts[::2]):
        return []
    heads, values = parts[::2], parts[1::2]
    if any(NEW_LINE in outline.gaps[head.start + 1 : head.end] for head in heads):
        return []
    labels = [outline.text(head.start, head.end) for head in heads]
    if max(map(len, labels)) == 1:
        return []  # one word, spaced out
    scores = [label_score(label, judge.vocabulary) for label in labels]
    if not all(scores) or any(outline.is_link[head.start] for head in heads) or labels[0].endswith(COLONS):
        return []
    if any(value.end - value.start > MAX_VALUE_RUNS or outline.has_control(value) for value in values):
        return []
    texts = [outline.text(value.start, value.end) for value in values]
    is_set_apart = {head.step for head in heads}.isdisjoint(value.step for value in values)
    is_worded = mean(scores) >= (TYPICAL + POSSIBLE) / 2 and heads[0].tag not in _HEADINGS
    as_labels = mean(label_score(text, judge.vocabulary) for text in texts)
    is_worded = is_worded and (as_labels < POSSIBLE or (as_labels == POSSIBLE and min(scores) >= TYPICAL))
    is_sheet = len(set(labels)) == len(labels) > 2 and len({head.step for head in heads}) == 1
    is_sheet = is_sheet and mean(scores) >= POSSIBLE and len(set(map(form_of, texts))) > 1
    is_sheet = is_sheet and heads[0].tag not in _HEADINGS
    if not (is_worded or (is_set_apart and (is_sheet or _is_marked(heads[0])))):
        return []
    pattern = f"{pattern_of(node, heads[0])} + {values[0].step}"
    return [
        Pair(clean_label(label), text, head.start, value.end, value, pattern)
        for label, text, head, value in zip(labels, texts, heads, values, strict=True)
    ]
