"""What status words mean on one site, by its site file's `words` and by people's decisions."""

from collections.abc import Iterable

from gleanery.messages import Message
from gleanery.project.decisions import Decision
from gleanery.project.domain import IGNORE, Attribute, Domain
from gleanery.project.site import Site
from gleanery.project.yaml_file import YamlFile, suggest
from gleanery.text.normal import label_key

SiteWords = dict[str, dict[str, str]]
"""For each attribute, each word with its value. `IGNORE` leaves the word as the domain reads it, and unasked."""


def site_words(site: Site, decisions: Iterable[Decision]) -> SiteWords:
    """The site file wins over a decision."""
    words: SiteWords = {}
    for one in decisions:
        if one.kind == "word" and one.subject.get("site") == site.name:
            meanings = words.setdefault(one.subject.get("attribute", ""), {})
            meanings[one.subject.get("word", "")] = one.choice.get("value", IGNORE)
    return words | {name: words.get(name, {}) | own for name, own in site.words.items()}


def with_site_words(domain: Domain, words: SiteWords) -> Domain:
    """The domain as one site uses it."""
    if not words:
        return domain
    content = domain.model_dump(exclude_defaults=True)
    for name, entity in domain.entities.items():
        for key in words.keys() & entity.attributes.keys():
            content["entities"][name]["attributes"][key]["values"] = _moved(entity.attributes[key], words[key])
    return Domain.model_validate(content)


def _moved(attribute: Attribute, meanings: dict[str, str]) -> dict[str, list[str]]:
    given = {label_key(word) or word: (word, value) for word, value in meanings.items() if value in attribute.values}
    values = {
        value: [word for word in words if (label_key(word) or word) not in given]
        for value, words in attribute.values.items()
    }
    for word, value in given.values():
        values[value].append(word)
    return values


def values_of(domain: Domain) -> dict[str, list[str]]:
    """The values of each attribute that has a list of them."""
    attributes = (pair for entity in domain.entities.values() for pair in entity.attributes.items())
    return {name: list(attribute.values) for name, attribute in attributes if attribute.values}


def check_words(file: YamlFile, site: Site, domain: Domain) -> None:
    known = values_of(domain)
    for name, meanings in site.words.items():
        if name not in known:
            cause = Message("site_file.no_enum", domain=domain.name, name=name, hint=suggest(name, list(known)))
            raise file.error(["words", name], cause)
        for word, value in meanings.items():
            if value not in (choices := [*known[name], IGNORE]):
                raise file.error(
                    ["words", name, word],
                    Message("site_file.no_value", name=name, value=value, hint=suggest(value, choices)),
                )
