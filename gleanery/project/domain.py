"""A domain file: entities, their attributes, and the words that sites use for them."""

from decimal import Decimal
from functools import cached_property
from hashlib import md5
from typing import Annotated, Literal

from pydantic import Field, StringConstraints

from gleanery.project.site import Texts
from gleanery.project.yaml_file import Settings

Identifier = Annotated[str, StringConstraints(pattern=r"^[a-z][a-z0-9_]{0,62}$")]
ValueType = Literal[
    "text", "identifier", "integer", "decimal", "area", "money", "floor", "date", "datetime", "boolean", "enum"
]


class Attribute(Settings):
    type: ValueType = "text"
    description: str = ""
    unit: str | None = None
    labels: Texts = ()
    values: dict[str, Texts] = Field({}, description="Each canonical value with the words that mean it.")
    required: bool = False
    min: Decimal | None = None
    max: Decimal | None = None
    pattern: str | None = None


class Entity(Settings):
    description: str = ""
    names: Texts = Field((), description="Names of the tables and links that hold this entity.")
    parent: str | None = None
    key: tuple[Texts, ...] = Field((), description="Natural keys within the parent; the first one present counts.")
    attributes: dict[Identifier, Attribute] = {}
    rules: Texts = Field((), description="Conditions across attributes.")


class Domain(Settings):
    name: Identifier
    description: str = ""
    reader: Literal["tables", "offers", "articles"] = Field("tables", description="What is read from its pages.")
    entities: dict[Identifier, Entity] = {}

    @cached_property
    def version(self) -> str:
        return md5(self.model_dump_json().encode(), usedforsecurity=False).hexdigest()[:12]

    def ancestors(self, entity: str) -> list[str]:
        """An entity's parent, then its grandparent, and so on."""
        parent = self.entities[entity].parent
        return [parent, *self.ancestors(parent)] if parent else []
