"""Finding fields again after a redesign, from the values and labels known before it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import islice

from gleanery.page.parse import Page
from gleanery.templates.fields import FieldTemplate, Part
from gleanery.templates.learning import FieldExample, learn_fields, reliable_fields
from gleanery.templates.text_nodes import SEPARATORS, TextNodes, key_of

MAX_PAGES = 5


@dataclass(frozen=True)
class KnownField:
    label: str
    values: Mapping[str, Sequence[str]]
    """What some pages showed, by their keys."""


def relearn(known: Mapping[str, KnownField], pages: Mapping[str, Page]) -> tuple[FieldTemplate, dict[str, str]]:
    """A template for the pages as they are now, and for each of its fields whether `label` or `values` found it.

    The label is asked first: a price that has changed may still be on the page, struck out.
    """
    keys = sorted(pages, key=lambda key: (not any(key in field.values for field in known.values()), key))[:MAX_PAGES]
    nodes = {key: TextNodes(pages[key]) for key in keys}
    fields: dict[str, tuple[Part, ...]] = {}
    found_by = {}
    for name, field in known.items():
        by_label: dict[str, Sequence[str]] = {}
        for key in keys:
            if new := _after_label(field.label, nodes[key]):
                # Old values that the label confirms say more than it does: how a list goes on, or where to cut.
                old = field.values.get(key)
                by_label[key] = old if old and old[0] in new[0] else new
        for way, values in {"label": by_label, "values": field.values}.items():
            examples = [FieldExample(pages[key], {name: values[key]}) for key in keys if key in values]
            if learned := reliable_fields(learn_fields(examples), examples).fields:
                fields.update(learned)
                found_by[name] = way
                break
    return FieldTemplate(fields), found_by


def _after_label(label: str, nodes: TextNodes) -> list[str]:
    wanted = key_of(label)
    for node in nodes.texts if wanted else ():
        own, _, rest = node.text.replace("：", ":").partition(":")
        if key_of(own) == wanted:
            following = (text.text for text in islice(nodes.texts, node.end, node.end + 2) if not text.is_label)
            return [value for text in (rest, *following) if (value := text.strip(SEPARATORS))][:1]
    return []
