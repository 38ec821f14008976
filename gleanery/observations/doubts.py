"""The question for a person when a new record may be a stored one under another key."""

import orjson

from gleanery.observations.siblings import DoubtfulMatch
from gleanery.project.proposals import Proposal


def merge_proposal(site: str, doubt: DoubtfulMatch, new_id: str) -> Proposal:
    new, old, (agreeing, differing, is_same_link) = doubt
    entity, (a, b) = new.content.entity, sorted((old.content.id, new_id))
    titles = [f"“{' '.join(str(one.facts[part]) for part in one.best_key)}”" for one in (old, new)]
    urls = [orjson.loads(one.content.pages)[0][0] for one in (old, new)]
    evidence = ["One left the site when the other appeared."] + ["Both lead to the same page."] * is_same_link
    evidence += [f"Both have {name} {new.facts[name]}." for name in agreeing]
    evidence += [f"{name} was {old.facts[name]}, and is {new.facts[name]}." for name in differing]
    if shared := len(new.offspring.names & old.offspring.names):
        evidence.append(f"{shared} of their children have the same names.")
    return Proposal(
        "merge",
        {"entity": entity, "a": a, "b": b},
        f"Is the {entity} {titles[1]} at {site} the one that was {titles[0]}?",
        confidence=0.7 if is_same_link else 0.5,
        evidence=evidence,
        samples=[f"{title} at {site}: {url}" for title, url in zip(titles, urls, strict=True)],
        url=urls[1],
    )
