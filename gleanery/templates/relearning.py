"""Finding fields again after a redesign, from the values and labels known before it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import islice

from gleanery.page.parse import Page
from gleanery.templates.fields import FieldTemplate, Part
from gleanery.templates.learning import Example, learn_fields, reliable_fields
from gleanery.templates.spots import SEPARATORS, Spots, key_of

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
    spots = {key: Spots(pages[key]) for key in keys}
    fields: dict[str, tuple[Part, ...]] = {}
    found_by = {}
    for name, field in known.items():
        by_label: dict[str, Sequence[str]] = {}
        for key in keys:
            if new := _after_label(field.label, spots[key]):
                # Old values that the label confirms say more than it does: how a list goes on, or where to cut.
                old = field.values.get(key)
                by_label[key] = old if old and old[0] in new[0] else new
        for way, values in {"label": by_label, "values": field.values}.items():
            examples = [Example(pages[key], {name: values[key]}) for key in keys if key in values]
            if learned := reliable_fields(learn_fields(examples), examples).fields:
                fields.update(learned)
                found_by[name] = way
                break
    return FieldTemplate(fields), found_by


def _after_label(label: str, spots: Spots) -> list[str]:
    wanted = key_of(label)
    for spot in spots.texts if wanted else ():
        own, _, rest = spot.text.replace("：", ":").partition(":")
        if key_of(own) == wanted:
            following = (text.text for text in islice(spots.texts, spot.end, spot.end + 2) if not text.is_label)
            return [value for text in (rest, *following) if (value := text.strip(SEPARATORS))][:1]
    return []
