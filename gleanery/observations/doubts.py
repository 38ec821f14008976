"""The question for a person when a new record may be a stored one under another key."""

import orjson

from gleanery.messages import Message
from gleanery.observations.siblings import DoubtfulMatch
from gleanery.project.domain import Entity
from gleanery.project.proposals import Proposal
from gleanery.project.terms import fact_term, own_attribute_term


def agreement(entity: Entity, name: str, value: object) -> Message:
    return Message("merges.agree", name=own_attribute_term(entity, name), value=fact_term(entity, name, value))


def merge_proposal(site: str, doubt: DoubtfulMatch, new_id: str) -> Proposal:
    new, old, (agreeing, differing, is_same_link) = doubt
    entity, (a, b) = new.content.entity, sorted((old.content.id, new_id))
    titles = [f"“{' '.join(str(one.facts[part]) for part in one.best_key)}”" for one in (old, new)]
    urls = [orjson.loads(one.content.pages)[0][0] for one in (old, new)]
    evidence: list[str] = [Message("merges.replaced"), *([Message("merges.same_link")] if is_same_link else [])]
    evidence += [agreement(new.entity, name, new.facts[name]) for name in agreeing]
    for name in differing:
        before, after = (fact_term(new.entity, name, one.facts[name]) for one in (old, new))
        evidence.append(
            Message("merges.changed", name=own_attribute_term(new.entity, name), before=before, after=after)
        )
    if shared := len(new.offspring.names & old.offspring.names):
        evidence.append(Message("merges.children", count=shared))
    return Proposal(
        "merge",
        {"entity": entity, "a": a, "b": b},
        f"Is the {entity} {titles[1]} at {site} the one that was {titles[0]}?",
        confidence=0.7 if is_same_link else 0.5,
        evidence=evidence,
        samples=[
            Message("merges.sample", title=title, site=site, url=url) for title, url in zip(titles, urls, strict=True)
        ],
        url=urls[1],
    )
