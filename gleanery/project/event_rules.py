"""A domain file's `events`: which changes of a site's word have a name."""

from collections.abc import Mapping
from typing import Literal, Self

from pydantic import Field, model_validator

from gleanery.messages import Message
from gleanery.project.yaml_file import SettingError, Settings, Texts


class EventRule(Settings):
    record: Literal["new", "gone"] | None = Field(None, description="The record appears on the site, or leaves it.")
    attributes: Texts = Field((), description="One of these changes.")
    before: Texts = Field((), description="From one of these values; from any unless given.")
    after: Texts = Field((), description="To one of these values; to any unless given.")
    first: bool = Field(False, description="It is the record's first value, in place of a change.")
    undoes: bool = Field(False, description="A rare step back, such as a return. A site that differs so is lagging.")

    @model_validator(mode="after")
    def _check_parts(self) -> Self:
        if bool(self.record) == bool(self.attributes):
            raise ValueError(Message("domain_file.event_kind"))
        if self.record and (self.before or self.after or self.first):
            raise SettingError(["record"], Message("domain_file.event_extras"))
        if self.first and self.before:
            raise SettingError(["before"], Message("domain_file.event_first"))
        return self


def event_between(rules: Mapping[str, EventRule], attribute: str, before: str, after: str) -> str | None:
    """The first event that this change of an attribute fits."""
    for name, rule in rules.items():
        is_fitting = before in (rule.before or [before]) and after in (rule.after or [after])
        if attribute in rule.attributes and not rule.first and is_fitting:
            return name
    return None


def followed_values(rules: Mapping[str, EventRule]) -> dict[str, list[str]]:
    """Each attribute that events follow, with the only values that count, or with none if all do.

    Where every rule names both ends, other values are passed over: sold, seized and sold again is no change.
    """
    followed = {}
    for attribute in dict.fromkeys(name for rule in rules.values() for name in rule.attributes):
        own = [rule for rule in rules.values() if attribute in rule.attributes]
        is_closed = all(rule.after and (rule.before or rule.first) for rule in own)
        followed[attribute] = sorted({one for rule in own for one in rule.before + rule.after}) if is_closed else []
    return followed
