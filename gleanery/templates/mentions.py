"""Finding the places where a page shows a known value."""

import re
import unicodedata
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from decimal import Decimal
from itertools import takewhile

from gleanery.templates.fields import Cut
from gleanery.templates.text_nodes import SEPARATORS, TextNode, TextNodes
from gleanery.text.normal import collapse

MAX_MENTIONS = 12  # of one value on one page; a value that is shown more often is a common word
MAX_SURROUNDING = 120  # characters around a value in its text; more is prose that happens to hold it

_NUMBER = re.compile(r"\d+(?:,\d{3})*(?:\.\d+)?")


@dataclass(frozen=True)
class ValueMention:
    node: TextNode
    span: tuple[int, int] | None = None
    """Where the value is in the text node's text, unless it is all of it."""
    is_number: bool = False


def comparable(text: str) -> str:
    """Normalise a text, to compare a given value with an extracted one."""
    text = "".join(unicodedata.normalize("NFKC", collapse(text)).split()).strip(SEPARATORS).casefold()
    return f"{Decimal(text.replace(',', '')).normalize():f}" if text[:1] != "0" and _NUMBER.fullmatch(text) else text


def whole_mentions(value: str, nodes: TextNodes) -> list[ValueMention]:
    wanted = comparable(value)
    longest = 3 * len(value) + 10
    found = (node for node in nodes.texts if len(node.text) < longest and comparable(node.text) == wanted)
    return [ValueMention(node) for node in found][:MAX_MENTIONS]


def all_mentions(value: str, nodes: TextNodes) -> list[ValueMention]:
    """Every mention of a value: whole texts first, then spans of several texts, then parts of a longer text."""
    wanted, found = comparable(value), whole_mentions(value, nodes)
    taken = {mention.node.index for mention in found}
    for kind in (nodes.texts, nodes.joined):
        inside = []
        for node in kind:
            if len(node.text) > len(value) + MAX_SURROUNDING or not taken.isdisjoint(range(node.index, node.end)):
                continue
            if comparable(node.text) == wanted:
                found.append(ValueMention(node))
            elif mention := next(_inside(value, node), None):
                inside.append(mention)
        found += sorted(inside, key=lambda mention: len(mention.node.text))[:MAX_MENTIONS]
    return found


def _inside(value: str, node: TextNode) -> Iterator[ValueMention]:
    wanted = comparable(value)
    if _NUMBER.fullmatch(wanted):
        numbers = _NUMBER.finditer(node.text)
        yield from (ValueMention(node, number.span(), True) for number in numbers if comparable(number[0]) == wanted)
    elif (value := collapse(value).strip(SEPARATORS)) and value in node.text:
        matches = re.finditer(rf"(?<![A-Za-z0-9]){re.escape(value)}(?![A-Za-z0-9])", node.text)
        yield from (ValueMention(node, match.span()) for match in matches)


def learn_cut(texts: Sequence[Sequence[ValueMention]]) -> Cut:
    """The cut that takes the values out of some texts, each given as the mentions in it."""
    if all(mention.span is None for mentions in texts for mention in mentions):
        return Cut()
    befores, afters, betweens = [], [], []
    for mentions in texts:
        text = mentions[0].node.text
        spans = sorted(mention.span or (0, len(text)) for mention in mentions)
        befores.append(text[: spans[0][0]].rstrip()[::-1])
        afters.append(text[spans[-1][1] :].lstrip())
        betweens += [text[spans[0][1] : spans[1][0]]] if len(spans) > 1 else []
    between = betweens[0].strip() or betweens[0] if betweens else ""
    before, after = _common_start(befores)[::-1], _common_start(afters)
    is_number = not between and all(mention.is_number or not mention.span for group in texts for mention in group)
    return Cut(before.strip(), after.strip(), between, is_number)


def _common_start(texts: Sequence[str]) -> str:
    """The common prefix up to the first digit, which belongs to another value even if the examples share it."""
    columns = takewhile(lambda column: len(set(column)) == 1 and not column[0].isdigit(), zip(*texts, strict=False))
    return "".join(column[0] for column in columns)
