"""Collecting the status words of a site that are unknown or doubtful, and putting them to the user."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from gleanery.domain.sighting import Sighting
from gleanery.messages import Message
from gleanery.project.domain import Domain
from gleanery.project.event_rules import followed_values
from gleanery.project.proposals import Proposal
from gleanery.project.site_words import SiteWords
from gleanery.project.terms import entity_term, value_term
from gleanery.text.normal import label_key

MAX_QUESTIONS = 20
"""For one site, the commonest words first. A column of free text would otherwise fill the queue."""


class OpenWord(NamedTuple):
    entity: str
    attribute: str
    word: str
    read_as: str | None
    """Its value meanwhile; None for an unknown word."""
    may_mean: str | None


class WordCollector:
    """Looks at the enums that events follow, since figures are made from those."""

    def __init__(self, domain: Domain, site: str, settled: SiteWords) -> None:
        self._domain, self._site = domain, site
        self._settled = {(name, label_key(word)) for name, words in settled.items() for word in words}
        self._followed = {
            name: [one for one in followed_values(entity.events) if entity.attributes[one].type == "enum"]
            for name, entity in domain.entities.items()
        }
        self._counts: Counter[tuple[str, str, str, str | None]] = Counter()
        self._urls: dict[str, str] = {}

    def passing(self, sightings: Iterable[Sighting]) -> Iterator[Sighting]:
        """The same sightings, with note taken of their words."""
        for sighting in sightings:
            for name in self._followed[sighting.entity]:
                fact = sighting.facts.get(name)
                read: list[tuple[str, str | None]] = [(fact.text, str(fact.value))] if fact else []
                for text, value in read or [(one.text, None) for one in sighting.rejected if one.attribute == name]:
                    self._counts[sighting.entity, name, text, value] += 1
                    self._urls.setdefault(text, sighting.url)
            yield sighting

    def open_words(self) -> list[OpenWord]:
        shown = defaultdict(set)
        for entity, name, _, value in self._counts:
            shown[entity, name].add(value)
        found = []
        for (entity, name, text, value), _ in self._counts.most_common():
            rivals = (
                other
                for other, words in self._domain.entities[entity].attributes[name].doubtful.items()
                if other not in shown[entity, name] and any(label_key(word) in label_key(text) for word in words)
            )
            rival = next(rivals, None)
            if (value is None or rival) and (name, label_key(text)) not in self._settled:
                found.append(OpenWord(entity, name, text, value, rival))
        return found

    def proposals(self) -> list[Proposal]:
        return list(map(self._proposal, self.open_words()[:MAX_QUESTIONS]))

    def _proposal(self, one: OpenWord) -> Proposal:
        subject = {"domain": self._domain.name, "site": self._site, "entity": one.entity}
        subject |= {"attribute": one.attribute, "word": one.word}
        attribute = self._domain.entities[one.entity].attributes[one.attribute]
        evidence: list[str] = [
            Message("growth.word_count", entity=entity_term(self._domain, one.entity), count=self._counts[one[:4]]),
            Message("growth.word_blanks"),
        ]
        if one.read_as:
            question = f"Does `{one.word}` on {self._site} mean {one.may_mean}?"
            read_as, may_mean = (value_term(attribute, value or "") for value in (one.read_as, one.may_mean))
            evidence.insert(0, Message("growth.word_read_as", read_as=read_as, may_mean=may_mean))
        else:
            question = f"Which {one.attribute} is `{one.word}` on {self._site}: {', '.join(attribute.values)}?"
        choice = {"value": one.may_mean or ""}
        return Proposal("word", subject, question, choice, 0.6, evidence, url=self._urls[one.word])
