"""A domain file: entities, their attributes, and the words that sites use for them."""

import re
from collections.abc import Iterable
from decimal import Decimal
from functools import cached_property
from itertools import product
from pathlib import Path
from typing import Annotated, Any, Literal, Self

from pydantic import AfterValidator, BeforeValidator, Field, model_validator

from gleanery.messages import Message, technical
from gleanery.project.event_rules import EventRule
from gleanery.project.names import AttributeName, DomainName, EntityName
from gleanery.project.rules import Rule, parse_rule
from gleanery.project.yaml_file import Place, SettingError, Settings, Texts, suggest
from gleanery.storage.hashing import hex_hash
from gleanery.text.normal import label_key

ValueType = Literal[
    "text", "identifier", "integer", "decimal", "area", "money", "floor", "date", "datetime", "boolean", "enum"
]
NUMBER_TYPES = ("integer", "decimal", "area", "money", "floor")
BUILT_IN = Path(__file__).with_name("domains")
IGNORE = "ignore"
"""What a site file maps a label to when its column is not wanted."""


def _check_pattern(pattern: str) -> str:
    try:
        re.compile(pattern)
    except (re.error, RecursionError, OverflowError) as error:
        raise ValueError(Message("domain_file.bad_pattern", error=technical(str(error)))) from None
    return pattern


def _as_keys(value: Any) -> Any:
    """`a` and `[a, b]` are one key; `[[a, b], [c]]` is a key and its fallback."""
    is_flat = isinstance(value, list | tuple) and value and all(isinstance(part, str) for part in value)
    return [value] if isinstance(value, str) or is_flat else value


Pattern = Annotated[str, AfterValidator(_check_pattern)]
Keys = Annotated[tuple[Texts, ...], BeforeValidator(_as_keys)]


class Attribute(Settings):
    type: ValueType = "text"
    description: str = ""
    unit: str | None = Field(None, description="`m2` for areas; a currency for money, perhaps with `/m2` or `/month`.")
    labels: Texts = Field((), description="What sites call it.")
    weak_labels: Texts = Field((), description="Vague labels, which count only where the table and the values fit.")
    looks_like: Pattern | None = Field(None, description="Found in values that can be told without their label.")
    mention: Pattern | None = Field(None, description="Finds the value inside a heading or a link's text.")
    values: dict[str, Texts] = Field({}, description="Each canonical value with the words that mean it.")
    qualifiers: Texts = Field((), description="If given, the only words that may stand beside one of `values`.")
    doubtful: dict[str, Texts] = Field({}, description="Words that may mean a value for which a site has no other.")
    optional_endings: Texts = Field((), description="Endings that do not make another value, such as `Ltd`.")
    place: Literal["region", "address"] | None = Field(None, description="The value says where the record lies.")
    range: Literal["low", "high"] | None = Field(None, description="The end of a range to keep; else it is rejected.")
    refers_to: str | None = Field(None, description="The entity whose key this value is; gives `<entity>_id`.")
    counts: str | None = Field(None, description="The child entity whose records this number counts.")
    required: bool = False
    min: Decimal | None = None
    max: Decimal | None = None
    pattern: Pattern | None = Field(None, description="What the whole of a value must match.")

    def __hash__(self) -> int:
        return hash((self.type, self.unit, self.description, self.labels[:1]))

    @model_validator(mode="after")
    def _check_fields(self) -> Self:
        if self.type == "enum" and not self.values:
            raise SettingError(["type"], Message("domain_file.enum_values"))
        if self.values and self.type not in ("enum", "text", "boolean"):
            raise SettingError(["values"], Message("domain_file.values_type", type=self.type))
        if self.type == "boolean" and not set(self.values) <= {"true", "false"}:
            raise SettingError(["values"], Message("domain_file.boolean_values"))
        if unknown := next((value for value in self.doubtful if value not in self.values), None):
            raise SettingError(
                ["doubtful", unknown], Message("domain_file.not_a_value", hint=suggest(unknown, list(self.values)))
            )
        self._check_bounds()
        self._check_unit()
        meanings: dict[str, str] = {}
        for value, words in self.values.items():
            for word in words:
                if (other := meanings.setdefault(label_key(word) or word, value)) != value:
                    raise SettingError(["values", value], Message("domain_file.word_twice", word=word, other=other))
        return self

    def _check_bounds(self) -> None:
        for bound in ("min", "max"):
            if getattr(self, bound) is not None and self.type not in NUMBER_TYPES:
                raise SettingError([bound], Message("domain_file.needs_number", type=self.type))
        if self.min is not None and self.max is not None and self.min > self.max:
            raise SettingError(["min"], Message("domain_file.range", min=self.min, max=self.max))

    def _check_unit(self) -> None:
        if self.type == "area" and self.unit not in (None, "m2"):
            raise SettingError(["unit"], Message("domain_file.area_unit"))
        if self.type == "money" and self.unit and not re.fullmatch(r"[A-Z]{3}(/\w+)*", self.unit):
            raise SettingError(["unit"], Message("domain_file.money_unit"))


class Entity(Settings):
    description: str = ""
    names: Texts = Field((), description="Names of the tables and links that hold this entity.")
    parent: str | None = None
    key: Keys = Field((), description="Natural keys within the parent; the first one that a record has in full counts.")
    signs: Texts = Field((), description="Attributes whose columns speak for this entity when several would fit.")
    legend: str | None = Field(None, description="The attribute that a grid's colours and icons stand for.")
    attributes: dict[AttributeName, Attribute] = {}
    ignored_labels: Texts = Field((), description="Columns of this entity's tables that are not wanted.")
    unguessed_labels: Texts = Field((), description="Labels that only look like an attribute's, and stay unknown.")
    rules: Texts = Field((), description="Conditions across attributes; the first one named is rejected.")
    lasting: bool = Field(False, description="Records stay when the site no longer shows them, as news articles do.")
    events: dict[str, EventRule] = Field({}, description="Named changes of a site's word; the first that fits counts.")

    @cached_property
    def parsed_rules(self) -> tuple[Rule, ...]:
        return tuple(map(parse_rule, self.rules))

    @cached_property
    def references(self) -> dict[str, str]:
        """Each entity that this one refers to, with the attribute here that holds its key."""
        return {attribute.refers_to: name for name, attribute in self.attributes.items() if attribute.refers_to}

    @cached_property
    def counted_by(self) -> dict[str, str]:
        """The child entity that this one counts, with the attribute here that holds the count."""
        return {attribute.counts: name for name, attribute in self.attributes.items() if attribute.counts}

    @model_validator(mode="after")
    def _check_names(self) -> Self:
        for index, key in enumerate(self.key):
            if not key:
                raise SettingError(["key", index], Message("domain_file.empty_key"))
            self._require(["key", index], key)
        self._require(["signs"], self.signs)
        self._require(["legend"], [self.legend] if self.legend else [])
        for index, text in enumerate(self.rules):
            self._check_rule(["rules", index], text)
        return self

    @model_validator(mode="after")
    def _check_events(self) -> Self:
        for event, rule in self.events.items():
            self._require(["events", event, "attributes"], rule.attributes)
            for name, value in product(rule.attributes, rule.before + rule.after):
                if (values := list(self.attributes[name].values)) and value not in values:
                    raise SettingError(
                        ["events", event],
                        Message("site_file.no_value", name=name, value=value, hint=suggest(value, values)),
                    )
        return self

    @model_validator(mode="after")
    def _check_labels(self) -> Self:
        owners: dict[str, str] = {}
        for name, attribute in self.attributes.items():
            for label in attribute.labels:
                if (other := owners.setdefault(label_key(label) or label, name)) != name:
                    cause = Message("domain_file.label_twice", label=label, other=other)
                    raise SettingError(["attributes", name, "labels"], cause)
        return self

    def _require(self, place: Place, names: Iterable[str]) -> None:
        for name in names:
            if name not in self.attributes:
                hint = suggest(name, list(self.attributes)) if self.attributes else Message("domain_file.declare")
                raise SettingError(place, Message("domain_file.no_attribute", name=name, hint=hint))

    def _check_rule(self, place: Place, text: str) -> None:
        try:
            rule = parse_rule(text)
        except ValueError as error:
            raise SettingError(place, str(error)) from None
        self._require(place, rule.attributes)
        types = {self.attributes[name].type for name in rule.attributes}
        is_plain_comparison = len(types) == 1 and not re.search(r"[-+*/(]|\b\d", text)
        if not types <= set(NUMBER_TYPES) and not is_plain_comparison:
            raise SettingError(place, Message("domain_file.rule_types"))


class Domain(Settings):
    name: DomainName = Field(description="The file's name; it is not written in the file.")
    description: str = ""
    reader: Literal["tables", "offers", "articles"] = Field("tables", description="What is read from its pages.")
    words: dict[str, Texts] = Field({}, description="Named lists of words that the domain's reader looks for.")
    entities: dict[EntityName, Entity] = {}

    @cached_property
    def version(self) -> str:
        return hex_hash(self.model_dump_json(), 12)

    @cached_property
    def is_built_in(self) -> bool:
        """Whether its words were chosen for many sites. A domain of one's own may have only attribute names."""
        return (BUILT_IN / f"{self.name}.yaml").exists()

    def ancestors(self, entity: str) -> list[str]:
        """An entity's parent, then its grandparent, and so on."""
        parent = self.entities[entity].parent
        return [parent, *self.ancestors(parent)] if parent else []

    def is_numbered(self, name: str) -> bool:
        """Whether an entity's records have no children and only a number within their parent, as flats do."""
        entity = self.entities[name]
        is_named = any(entity.attributes[part].type == "text" for key in entity.key for part in key)
        has_children = any(other.parent == name for other in self.entities.values())
        return bool(entity.parent and entity.key) and not is_named and not has_children

    def referrers(self, entity: str) -> list[str]:
        """The top-level entities that refer to this one, as a permit does to its project."""
        return [name for name, other in self.entities.items() if entity in other.references and not other.parent]

    @model_validator(mode="after")
    def _check_ties(self) -> Self:
        for name, entity in self.entities.items():
            place = ["entities", name]
            if not entity.key and self.reader == "tables":
                raise SettingError(place, Message("domain_file.no_key"))
            self._check_lineage(name)
            for target, holder in entity.references.items():
                self._require([*place, "attributes", holder, "refers_to"], target)
            for child, holder in entity.counted_by.items():
                self._check_count([*place, "attributes", holder, "counts"], name, child, entity.attributes[holder])
            for target in filter(None, (entity.parent, *entity.references)):
                if f"{target}_id" in entity.attributes:
                    raise SettingError([*place, "attributes", f"{target}_id"], Message("domain_file.own_column"))
            if entity.parent in entity.references:
                raise SettingError([*place, "parent"], Message("domain_file.also_referred"))
        return self

    def _check_count(self, place: Place, name: str, child: str, attribute: Attribute) -> None:
        self._require(place, child)
        if self.entities[child].parent != name:
            raise SettingError(place, Message("domain_file.not_a_child", child=child, name=name))
        if attribute.type != "integer":
            raise SettingError(place, Message("domain_file.needs_integer", type=attribute.type))

    def _check_lineage(self, name: str) -> None:
        line = [name]
        while parent := self.entities[line[-1]].parent:
            place = ["entities", line[-1], "parent"]
            self._require(place, parent)
            if parent in line:
                raise SettingError(place, Message("domain_file.parent_circle", circle=" > ".join([*line, parent])))
            line.append(parent)

    def _require(self, place: Place, name: str) -> None:
        if name not in self.entities:
            raise SettingError(
                place, Message("domain_file.no_entity", name=name, hint=suggest(name, list(self.entities)))
            )
