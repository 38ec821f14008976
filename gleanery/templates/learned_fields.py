"""Field locations learned from the pages that a reader was sure of, as a fallback for its other pages."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

from gleanery.project.partition import Partition
from gleanery.templates import stored
from gleanery.templates.fields import FieldTemplate, Part
from gleanery.templates.learning import FieldExample, learn_fields, reliable_fields

PAGES_TO_LEARN = 5
PAGES_TO_TEST = 3
MIN_PAGES = 2  # on one page alone, nothing tells the value's place from a place that happens to hold it


@dataclass(frozen=True)
class LearnedFields:
    _learn: Callable[[], FieldTemplate]
    _snapshots: stored.Snapshots

    @cached_property
    def template(self) -> FieldTemplate:
        return self._learn()

    def ask(self, key: str) -> dict[str, list[str]]:
        """Read the learned fields from a saved page."""
        page = stored.open_page(self._snapshots(key), self._snapshots) if self.template.fields else None
        return self.template.read(page) if page else {}


def site_learned_fields(
    partition: Partition, sure: Mapping[str, Mapping[str, Sequence[str]]], snapshots: stored.Snapshots
) -> LearnedFields:
    """Learn field locations from `sure`, each page's known values. The sample does not depend on crawl order."""

    def learn() -> FieldTemplate:
        names = sorted({name for values in sure.values() for name in values})
        samples = {n: sorted(key for key in sure if sure[key].get(n))[: PAGES_TO_LEARN + PAGES_TO_TEST] for n in names}
        pages = {key: stored.open_page(snapshots(key), snapshots) for key in set().union(*samples.values())}
        fields: dict[str, tuple[Part, ...]] = {}
        for name, keys in samples.items():
            examples = [FieldExample(page, {name: sure[key][name]}) for key in keys if (page := pages[key])]
            if len(examples) >= MIN_PAGES:
                fields.update(reliable_fields(learn_fields(examples[:PAGES_TO_LEARN]), examples).fields)
        template = FieldTemplate(fields)
        stored.save(partition, "witness", {"fields": template.to_stored()})
        return template

    return LearnedFields(learn, snapshots)
