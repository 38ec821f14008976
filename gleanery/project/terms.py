"""The names of a domain's entities, attributes, values and types, for messages: the id in English, a word in Chinese.

The Chinese is taken from the domain file's own words, or else from `messages/names.toml`.
"""

import re
from collections.abc import Sequence

from gleanery.messages import is_known, say, term, worded
from gleanery.project.domain import Attribute, Domain, Entity
from gleanery.text.normal import label_key

_CHINESE = re.compile(r"[\u4e00-\u9fff]")
# 建筑面积 names an attribute better than 实测建筑面积 does, but 面积 alone is too vague.
_SHORTEST_PLAIN_LABEL = 4
_NAMES_A_LIST = ("表", "信息", "查询", "公示")
_POSITION = re.compile(r"\bcolumn ?(\d+)")
_UNITS = ("CNY", "m2", "ft2", "month", "year", "day")


def plain_term(name: str, words: Sequence[str] = ()) -> str:
    """A domain, column or event, or anything that `words` name. Without a Chinese name, it is `name` itself."""
    if chinese := [word for word in words if _CHINESE.search(word)]:
        plainer = (word for word in chinese[1:] if len(word) >= _SHORTEST_PLAIN_LABEL and chinese[0].endswith(word))
        return term(name, next(plainer, chinese[0]))
    return term(name, say("zh", f"names.{name}")) if is_known(f"names.{name}") else name


def entity_term(domain: Domain, entity: str) -> str:
    names = domain.entities[entity].names if entity in domain.entities else ()
    return plain_term(entity, [name for name in names if not name.endswith(_NAMES_A_LIST)])


def attribute_term(domain: Domain, entity: str, name: str) -> str:
    """One of the entity's attributes, or of a parent's, whose columns its tables may also hold."""
    owners = (
        [domain.entities[each] for each in (entity, *domain.ancestors(entity))] if entity in domain.entities else []
    )
    return next((own_attribute_term(each, name) for each in owners if name in each.attributes), plain_term(name))


def value_term(attribute: Attribute, value: str) -> str:
    """One of an attribute's canonical values. A code such as `CNY` is its own name."""
    return value if value.isupper() else plain_term(value, attribute.values.get(value, ()))


def type_term(value_type: str) -> str:
    return term(value_type, say("zh", f"names.type_{value_type}"))


def unit_term(unit: str) -> str:
    """A unit such as `CNY/m2`."""
    parts = (say("zh", key) if is_known(key := f"names.unit_{part}") else part for part in unit.split("/"))
    return term(unit, "/".join(parts))


def unit_named(value_type: str, unit: str) -> str:
    """The reverse of `unit_term`, for the types whose units are codes."""
    if value_type not in ("money", "area"):
        return unit
    codes = {say("zh", f"names.unit_{code}"): code for code in _UNITS} | {"平方米": "m2"}
    return "/".join(codes.get(part, part) for part in unit.split("/"))


def attribute_named(entity: Entity, given: str) -> str | None:
    """The attribute with this id or Chinese name, or else with this label."""
    names = {name: (name, worded(own_attribute_term(entity, name), "zh")) for name in entity.attributes}
    labels = {name: attribute.labels for name, attribute in entity.attributes.items()}
    meanings = (*names.items(), *labels.items())
    return next((name for name, words in meanings if label_key(given) in map(label_key, words)), None)


def own_attribute_term(entity: Entity, name: str) -> str:
    """`attribute_term`, where the entity is at hand."""
    return plain_term(name, entity.attributes[name].labels if name in entity.attributes else ())


def label_term(labels: str) -> str:
    """One or more labels of a site's columns. A column that has none is called by its position."""
    chinese = _POSITION.sub(lambda found: say("zh", "names.column_at", number=found[1]), labels)
    return labels if chinese == labels else term(labels, chinese)


def fact_term(entity: Entity, name: str, value: object) -> str:
    """An attribute's value as text, with a canonical value or a yes or no by its name."""
    if isinstance(value, bool):
        return term(str(value), "是" if value else "否")
    attribute = entity.attributes.get(name)
    return value_term(attribute, str(value)) if attribute and value in attribute.values else str(value)
