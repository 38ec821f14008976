"""Labels for matching, from people's decisions and from training files."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterable
from pathlib import Path

import orjson

from gleanery.errors import InputError
from gleanery.matching.items import MatchLabel
from gleanery.project.decisions import Decision
from gleanery.project.user_files import MAX_DATA_BYTES, numbered_lines, read_text

_BETWEEN_IDS = re.compile(r"[;；,，、|\s]+")


def product_ids(cell: str, known: Collection[str]) -> list[str]:
    """One id, or several with semicolons or the like between them."""
    return [cell] if cell in known else list(filter(None, _BETWEEN_IDS.split(cell)))


def chosen_products(decision: Decision, known: Collection[str]) -> list[str]:
    """What an acceptance links its offer to. `--set product=` with nothing after it says: to no product."""
    return product_ids(decision.choice.get("product", decision.subject.get("product", "")), known)


def decided_answers(decisions: Iterable[Decision], known: Collection[str]) -> dict[str, MatchLabel]:
    """By offer id. An offer whose accepted products have all left the catalogue stays unlinked."""
    accepted: dict[str, set[str]] = {}
    rejected: dict[str, set[str]] = defaultdict(set)
    replaced: dict[str, set[str]] = defaultdict(set)
    choices: dict[str, dict[str, str]] = defaultdict(dict)
    for decision in decisions:
        offer_id = decision.subject.get("offer", "")
        if decision.verdict == "accept":
            accepted.setdefault(offer_id, set()).update(one for one in chosen_products(decision, known) if one in known)
            choices[offer_id] |= decision.choice
            replaced[offer_id].update({decision.subject.get("product", "")} - {*chosen_products(decision, known)})
        else:
            rejected[offer_id].add(decision.subject.get("product", ""))
    return {
        offer_id: MatchLabel(
            frozenset(accepted[offer_id]) if offer_id in accepted else None,
            frozenset(rejected[offer_id]),
            choices[offer_id].get("condition", ""),
            choices[offer_id].get("kind", ""),
            frozenset(replaced[offer_id]),
        )
        for offer_id in {*accepted, *rejected}
    }


def read_answers(path: Path, offers: Collection[str], products: Collection[str]) -> dict[str, MatchLabel]:
    """A training file's answers. Those about other offers are left out, as one file may serve many batches."""
    answers = {}
    for number, line in numbered_lines(read_text(path, MAX_DATA_BYTES)):
        try:
            given = orjson.loads(line)
        except orjson.JSONDecodeError as error:
            raise InputError(path, f"is not JSON: {error.msg}.", number) from None
        if not (isinstance(given, dict) and "id" in given and isinstance(given.get("products"), list)):
            raise InputError(path, 'a line is {"id": "<offer id>", "products": ["<catalogue id>", ...]}.', number)
        if (offer_id := str(given["id"])) in offers:
            linked = frozenset(map(str, given["products"]))
            if unknown := sorted(one for one in linked if one not in products):
                raise InputError(path, f"the catalogue has no product `{unknown[0]:.80}`.", number)
            answers[offer_id] = MatchLabel(linked)
    if not answers:
        raise InputError(path, "answers none of these offers. Its ids must be those of the offers' file.")
    return answers
