"""Candidate attributes for the unlabelled columns of cards, from their class names and the types of their values."""

import re
from collections.abc import Iterator, Sequence

from gleanery.domain.columns.candidates import AttributeCandidate, Lexicon, MatchReason
from gleanery.domain.columns.readings import TableSignature
from gleanery.domain.columns.value_fit import fits, sample
from gleanery.project.domain import Domain
from gleanery.tables.model import WebTable

_WORD = re.compile(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])")


def with_card_claims(domain: Domain, lexicon: Lexicon, table: WebTable, clues: TableSignature) -> TableSignature:
    """The clues, with a claim for each unlabelled column that a class name or a lone date attribute explains."""
    claims = list(clues.claims)
    classes = table.classes if len(table.classes) == len(claims) else [""] * len(claims)
    texts = {index: sample(table.rows, index) for index, label in enumerate(clues.labels) if not label}
    for index, own in texts.items():
        if all(claim.ground <= MatchReason.VALUES for claim in claims[index]):
            claims[index] = tuple(_by_class(domain, lexicon, classes[index], own, len(table.rows))) or claims[index]
    for claim in _lone_dates(domain):
        attribute = domain.entities[claim.entity].attributes[claim.attribute]
        dated = [index for index, own in texts.items() if fits(attribute, "", own)]
        if len(dated) == 1 and not any(other.entity == claim.entity for other in claims[dated[0]]):
            claims[dated[0]] += (claim,)
    heading = clues.heading_column
    return clues._replace(claims=tuple(claims), heading_column=None if heading is None or claims[heading] else heading)


def class_labels(classes: str) -> list[str]:
    """What class names may say: each in words, and then each without its first words, as `job-title` is a title."""
    names = [[word.lower() for word in _WORD.findall(name)] for name in classes.split()]
    return [" ".join(words[skipped:]) for skipped in range(3) for words in names if words[skipped:]]


def _by_class(
    domain: Domain, lexicon: Lexicon, classes: str, texts: Sequence[str], rows: int
) -> Iterator[AttributeCandidate]:
    for label in class_labels(classes):
        found = False
        for claim in lexicon.by_label(label):
            entity = domain.entities[claim.entity]
            # A class such as `unit` also styles the ㎡ after a number, which is the same on every card.
            is_constant_key = (claim.attribute,) in entity.key and len(texts) < min(rows, 2)
            is_exact = claim.ground >= (MatchReason.LABEL if domain.is_built_in else MatchReason.WEAK_LABEL)
            if is_exact and not is_constant_key and fits(entity.attributes[claim.attribute], "", texts):
                found = True
                yield claim._replace(ground=MatchReason.CLASS_NAME, evidence=f"its class name says `{label}`")
        if found:
            return


def _lone_dates(domain: Domain) -> Iterator[AttributeCandidate]:
    """In a domain of one's own, each entity's only date attribute."""
    for name, entity in () if domain.is_built_in else domain.entities.items():
        dates = [own for own, attribute in entity.attributes.items() if attribute.type in ("date", "datetime")]
        if len(dates) == 1:
            yield AttributeCandidate(name, dates[0], MatchReason.VALUES, "it is the only column of dates")
