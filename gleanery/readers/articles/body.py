"""Where the body is: the box with the most prose near the headline, and the boxes that continue it."""

from collections import Counter, defaultdict
from dataclasses import dataclass, replace
from itertools import accumulate, dropwhile, islice

from gleanery.readers.articles.element_roles import ElementRole
from gleanery.readers.articles.lines import Box, Line, LineLayout
from gleanery.readers.articles.teasers import teaser_lines
from gleanery.readers.articles.vocabulary import NewsVocabulary

# Names mislead often enough that prose under them is only discounted. All were set on the article corpus.
_DISCOUNTS = {
    ElementRole.ASIDE: 0.25,
    ElementRole.COMMENTS: 0.05,
    ElementRole.HIDDEN: 0.25,
    ElementRole.CAPTION: 0.3,
    ElementRole.BYLINE: 0.5,
}
SHARES = (1.0, 0.5, 0.2)  # of a line's worth, for the boxes around it
NAMED_BODY_BONUS = 1.6
OUT_OF_PLACE = 0.2  # above the headline, or below a heading such as "related news"
PICTURE_WORTH = 100
MAX_LINES_ABOVE_PICTURE = 8
IN_TEASER = 0.1
MAX_HEADING_SIZE = 40
HALVING_DISTANCE = 1500  # so much prose between the headline and a box halves its score
MAX_WIDENINGS = 3
MIN_CONTINUATION = 0.4  # of the core's prose, for a neighbour with other markup


@dataclass(frozen=True)
class Region:
    core: Box
    start: int
    end: int
    frame: frozenset[Box]
    """The boxes around the body's prose, whose names therefore do not count."""
    teasers: set[Line]

    def is_apart(self, box: Box) -> bool:
        """Whether the box lies in something named as not being the body."""
        for outer in box.outward():
            if outer in self.frame:
                return False
            if outer.part in _DISCOUNTS:
                return True
        return False

    def first_prose(self, layout: LineLayout) -> int:
        inside = layout.lines[self.start : self.end]
        return next((line.number for line in inside if line.is_prose and not self.is_apart(line.box)), self.start)


def find_body(layout: LineLayout, headline: Line | None, words: NewsVocabulary) -> Region:
    teasers, closing = teaser_lines(layout), _closing_line(layout, headline, words)
    core = _core(layout, headline, teasers, closing)
    region = Region(core, core.start, core.end, frozenset(core.outward()), teasers)
    return _widened(_with_wrappers(region, layout), layout, headline, closing) if core.end > core.start else region


def _closing_line(layout: LineLayout, headline: Line | None, words: NewsVocabulary) -> int:
    """The number of the first heading such as "comments" that follows some prose under the headline."""
    below = dropwhile(lambda line: not line.is_prose, layout.lines[headline.number + 1 :] if headline else ())
    endings = (line for line in below if line.size < MAX_HEADING_SIZE and words.end_of_body.match(line.text))
    return next((line.number for line in endings if not line.link_size), len(layout.lines))


def _holders(line: Line) -> list[Box]:
    """The boxes around a line that each hold more than the last."""
    holders: list[Box] = []
    count = 1
    box: Box | None = line.box
    while box is not None and len(holders) < len(SHARES):
        if box.end - box.start > count or (not holders and box.part is ElementRole.BODY):
            holders.append(box)
            count = box.end - box.start
        box = box.parent
    return holders or [line.box]


def _worths(layout: LineLayout, headline: Line | None, teasers: set[Line], closing: int) -> list[float]:
    """Each line's score as body text, less a penalty for its position."""
    weights: dict[Box | None, float] = {None: 1.0}
    for box in layout.boxes:
        is_around_headline = headline is not None and box.holds(headline.number)
        weights[box] = weights[box.parent] * (1.0 if is_around_headline else _DISCOUNTS.get(box.part, 1.0))
    worths = [0.0 if line is headline else line.worth * weights[line.box] for line in layout.lines]
    worths[closing:] = [worth * OUT_OF_PLACE for worth in worths[closing:]]
    for line in teasers:
        worths[line.number] *= IN_TEASER
    return worths


def _core(layout: LineLayout, headline: Line | None, teasers: set[Line], closing: int) -> Box:
    worths = _worths(layout, headline, teasers, closing)
    scores: dict[Box, float] = defaultdict(float)
    for line, worth in zip(layout.lines, worths, strict=True):
        if worth:
            for box, share in zip(_holders(line), SHARES, strict=False):
                scores[box] += worth * share
    for _, box, number in layout.images if headline else ():  # some notices are nothing but scans
        named = next((outer for outer in islice(box.outward(), 3) if outer.part is ElementRole.BODY), None)
        if named and headline and headline.number < number <= headline.number + MAX_LINES_ABOVE_PICTURE:
            scores[named] += PICTURE_WORTH
    prose = [0.0, *accumulate(worth * line.is_prose for line, worth in zip(layout.lines, worths, strict=True))]
    sizes = [0, *accumulate(line.size for line in layout.lines)]
    links = [0, *accumulate(line.link_size for line in layout.lines)]

    own = next((box for box in headline.box.outward() if box.tag == "article"), None) if headline else None

    def score(box: Box) -> float:
        value = scores[box] * (1 - (links[box.end] - links[box.start]) / (sizes[box.end] - sizes[box.start] + 1))
        if any(outer.part is ElementRole.BODY for outer in islice(box.outward(), 3)):
            value *= NAMED_BODY_BONUS
        if headline is None:
            return value
        if own and own.holds(box.start) and box.end <= own.end:
            value *= NAMED_BODY_BONUS
        if box.end <= headline.number:
            return value * OUT_OF_PLACE
        return value / (1 + max(0.0, prose[box.start] - prose[headline.number]) / HALVING_DISTANCE)

    return max(scores, key=score, default=layout.boxes[0])


def _with_wrappers(region: Region, layout: LineLayout) -> Region:
    """A box that holds most of the core's prose is the body too, whatever it is called."""
    held: dict[Box, float] = defaultdict(float)
    for line in layout.lines[region.start : region.end]:
        for box in line.box.outward():
            held[box] += line.worth
            if box is region.core:
                break
    most = {
        box for box, worth in held.items() if worth > 0.8 * held[region.core] and box.part is not ElementRole.COMMENTS
    }
    return replace(region, frame=region.frame | most)


def _style(line: Line) -> tuple[str | None, ...]:
    box = line.box
    parent = box.parent or box
    return box.tag, box.element.get("class"), parent.tag, parent.element.get("class")


def _widened(region: Region, layout: LineLayout, headline: Line | None, closing: int) -> Region:
    """Advertisements and pictures cut a body into several boxes, whose paragraphs look alike."""
    lines, start, end = layout.lines, region.start, region.end
    styles: Counter[tuple[str | None, ...]] = Counter()
    for line in lines[start:end]:
        styles[_style(line)] += int(line.worth)
    [(style, _)], worth = styles.most_common(1), styles.total()
    is_distinct = bool(style[1] or style[3])
    first = headline.number + 1 if headline and headline.number < end else 0
    inner, widenings, is_closed = region.core, 0, False
    for outer in region.core.outward():
        if outer.end - outer.start > inner.end - inner.start:
            outside = (*lines[max(first, outer.start) : inner.start], *lines[inner.end : outer.end])
            others = [line for line in outside if not region.is_apart(line.box)]
            prose = [line for line in others if line.is_prose and line not in region.teasers]
            unclosed = [line for line in prose if line.number < closing]
            gain = sum(line.worth for line in unclosed) - 2 * sum(line.link_size for line in others if line.is_link)
            is_more = (
                gain > 0
                if outer.part is ElementRole.BODY
                else gain > MIN_CONTINUATION * worth and not outer.holds(first - 1)
            )
            taken = unclosed if is_more and not is_closed else []
            taken += [line for line in prose if (is_distinct and _style(line) == style) or _is_own(line, outer, inner)]
            start = min([start, *(line.number for line in taken)])
            end = max([end, *(line.number + 1 for line in taken)])
            widenings += 1
        inner, is_closed = outer, is_closed or outer.part is ElementRole.BODY
        if widenings >= MAX_WIDENINGS or (outer.holds(first - 1) and outer.tag in ("article", "main")):
            break
    return replace(region, start=start, end=end)


def _is_own(line: Line, outer: Box, inner: Box) -> bool:
    """A plain paragraph beside the body's box, such as the one before a list or a quotation."""
    box = line.box
    return (
        box.tag == "p" and box.parent is outer and not box.element.get("class") and inner.part is not ElementRole.BODY
    )
