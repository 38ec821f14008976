"""Words for the codes in the warehouse's own columns, such as an entity's id, an attribute's id or a kind of use."""

from collections.abc import Mapping
from functools import cache

from gleanery.messages import is_known, keys_of, say
from gleanery.portal.data.tables import Table
from gleanery.portal.database import Row
from gleanery.portal.names import Names
from gleanery.project.domain import Domain

_EVENTS = ("listed", "withdrawn", "sold", "already_sold", "reserved", "returned", "price_changed", "count_changed")
_KINDS = ("bundle", "deposit", "service", "contract", "rental", "buy_back", "accessory")
_VALUE_COLUMNS = ("value", "previous_value", "published_value", "site_value", "typed", "read_as", "may_mean")


@cache
def fixed_codes(column: str, language: str) -> dict[str, str]:
    """The words for a column whose codes no domain file defines."""
    keys = {key.partition(".")[2]: f"codes.{key}" for key in keys_of("codes") if key.startswith(f"{column}.")}
    if column == "use_kind":
        keys = {code: f"uses.{code}" for code in keys_of("uses")}
    elif column == "event":
        keys = {code: f"names.{code}" for code in _EVENTS}
    elif column == "kind":
        keys = {"product": "names.product"} | {code: f"products.{code}" for code in _KINDS}
    return {code: say(language, key) for code, key in keys.items()}


class Codes:
    def __init__(self, names: Names, domains: Mapping[str, Domain]) -> None:
        self._names, self._domains = names, domains

    def words(self, table: Table, column: str) -> dict[str, str]:
        """Each code that a column may hold, with its word. Empty for a column of anything else."""
        names, domains = self._names, [table.domain] if table.domain else list(self._domains.values())
        if table.entity and column != "published_precision":
            return {}
        if column == "domain":
            return {domain.name: names.plain(domain.name) for domain in domains}
        entities = [(domain, entity) for domain in domains for entity in domain.entities]
        if column in ("entity", "parent_entity"):
            return {entity: names.entity(domain, entity) for domain, entity in entities}
        if column in ("attribute", "price_kind"):
            return {
                name: names.attribute(domain, entity, name)
                for domain, entity in entities
                for name in domain.entities[entity].attributes
            }
        if (table.name, column) == ("check_result", "name"):
            checks = (key.removeprefix("check_name_") for key in keys_of("troubles") if key.startswith("check_name_"))
            return {check: say(names.language, f"troubles.check_name_{check}") for check in checks}
        return {} if column == "label" else fixed_codes(column, names.language)

    def of_row(self, table: Table, column: str, row: Row) -> str | None:
        """The word for a code that means something only with the row's entity and attribute."""
        domain, code = table.domain or self._domains.get(row.get("domain", "")), row[column]
        if table.entity or not (domain and isinstance(code, str) and row.get("entity") in domain.entities):
            return None
        attribute = domain.entities[row["entity"]].attributes.get(row.get("attribute", ""))
        if column == "attribute":
            parent = code.removesuffix("_id")
            is_parent = attribute is None and parent in domain.entities
            return (
                self._names.entity(domain, parent) if is_parent else self._names.attribute(domain, row["entity"], code)
            )
        if column == "label":
            return self.label(domain, row["entity"], code)
        if column in _VALUE_COLUMNS and attribute and code in attribute.values:
            return self._names.value(attribute, code)
        return None

    def value_words(self, table: Table, column: str) -> dict[tuple[str, str, str], str]:
        """For a column of any attribute's values: each entity, attribute and code, with the word of `of_row`."""
        if table.entity or column not in _VALUE_COLUMNS or not {"entity", "attribute"} <= table.columns.keys():
            return {}
        return {
            (entity_name, name, code): self._names.value(attribute, code)
            for domain in ([table.domain] if table.domain else self._domains.values())
            for entity_name, entity in domain.entities.items()
            for name, attribute in entity.attributes.items()
            for code in attribute.values
        }

    def label(self, domain: Domain, entity: str, label: str) -> str:
        """The site's label for a value as it is, or else what we call the place where it was found."""
        language, parts = self._names.language, label.split(", ")
        if language == "zh" and label in domain.entities[entity].attributes:
            return self._names.attribute(domain, entity, label)
        if all(is_known(f"codes.label.{part}") for part in parts):
            return ("、" if language == "zh" else ", ").join(say(language, f"codes.label.{part}") for part in parts)
        return self._names.label(label)
