"""Field locations learned from the pages that a reader was sure of, for the other pages of their group."""

from collections.abc import Callable, Mapping

from gleanery.page.parse import Page
from gleanery.templates.fields import FieldTemplate, Part
from gleanery.templates.learning import FieldExample, learn_fields, reliable_fields

PAGES_TO_LEARN = 5
PAGES_PER_FIELD = 8  # those beyond `PAGES_TO_LEARN` test what was learned
MIN_PAGES = 2  # on one page alone, nothing tells the value's place from a place that happens to hold it


def learn_sure_fields(sure: Mapping[str, Mapping[str, str]], open_page: Callable[[str], Page | None]) -> FieldTemplate:
    """`sure` gives, for each field, the text that it has on some pages, by their keys."""
    fields: dict[str, tuple[Part, ...]] = {}
    for name, texts in sure.items():
        keys = sorted(texts)[:PAGES_PER_FIELD]
        examples = [FieldExample(page, {name: [texts[key]]}) for key in keys if (page := open_page(key))]
        if len(examples) >= MIN_PAGES:
            fields.update(reliable_fields(learn_fields(examples[:PAGES_TO_LEARN]), examples).fields)
    return FieldTemplate(fields)
