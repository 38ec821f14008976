"""Matching a crawl's records to the stored ones of one entity under one parent: by key, spelling, then link."""

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property, partial
from itertools import product
from typing import Any, NamedTuple

import orjson

from gleanery.domain.loose_names import are_apart, is_same_address, loose_name, marks
from gleanery.domain.records.keys import is_steady
from gleanery.domain.records.lineage import Rank
from gleanery.domain.values import value_key
from gleanery.observations.content import Content
from gleanery.observations.revise import LastRevision
from gleanery.project.domain import Entity

# A link or a value that would pair more records than this identifies none of them.
MAX_PAIRS = 2500
MIN_SHARED_CHILDREN = 0.5


class Offspring(NamedTuple):
    """What a record's children say about it."""

    pages: frozenset[str] = frozenset()
    """The pages that list its children and no other record's."""
    names: frozenset[Hashable] = frozenset()


@dataclass(eq=False)
class Sibling:
    """A record of this crawl or, with `stored`, of the log."""

    entity: Entity
    content: Content
    stored: LastRevision | None = None
    find_offspring: Callable[[], Offspring] = Offspring

    @property
    def is_gone(self) -> bool:
        return self.stored is not None and self.stored.is_gone

    @cached_property
    def facts(self) -> dict[str, Any]:
        """With the text of each value that could not be read, since that may be part of a key."""
        rejected = {name: text for name, _, text, *_ in orjson.loads(self.content.rejected or "[]")}
        facts = rejected | orjson.loads(self.content.facts)
        return {name: value for name, value in facts.items() if name in self.entity.attributes}

    @cached_property
    def keys(self) -> dict[str, str]:
        """The values of its key attributes, in the form in which they are compared."""
        return self._compared({name for key in self.entity.key for name in key})

    @cached_property
    def steady(self) -> dict[str, str]:
        """Its values that seldom change, other than those of its best key."""
        has_parent, attributes = self.entity.parent is not None, self.entity.attributes
        return self._compared(
            name for name in self.facts.keys() - {*self.best_key} if is_steady(attributes[name], has_parent)
        )

    @cached_property
    def best_key(self) -> tuple[str, ...]:
        """The attributes of the first key that it has in full."""
        return next((key for key in self.entity.key if self.keys.keys() >= {*key}), ())

    @property
    def is_numbered(self) -> bool:
        return any(self.entity.attributes[part].type == "identifier" for part in self.best_key)

    @cached_property
    def name(self) -> str:
        return " ".join(loose_name(self.keys[part]) for part in self.best_key)

    @cached_property
    def offspring(self) -> Offspring:
        return self.find_offspring()

    @cached_property
    def links(self) -> frozenset[str]:
        """The request keys of the pages that are about this record alone."""
        return self.offspring.pages | {key for _, key, rank in orjson.loads(self.content.pages) if rank == Rank.PAGE}

    def _compared(self, names: Iterable[str]) -> dict[str, str]:
        attributes = self.entity.attributes
        return {name: value_key(attributes[name], self.facts[name]) for name in names if name in self.facts}


class Comparison(NamedTuple):
    """Of two records' steady values and links."""

    agreeing: list[str]
    differing: list[str]
    is_same_link: bool


class DoubtfulMatch(NamedTuple):
    new: Sibling
    old: Sibling
    comparison: Comparison


@dataclass
class SiblingMatcher:
    """Moves pairs from `new` and `old` to `pairs`, the surest first."""

    entity: Entity
    new: list[Sibling]
    old: list[Sibling]
    pairs: list[tuple[Sibling, Sibling]] = field(default_factory=list)
    doubts: list[DoubtfulMatch] = field(default_factory=list)

    def match_keys(self) -> None:
        """By equal keys, and then by other spellings of them."""
        for form in (str, loose_name):
            for key in self.entity.key:
                for news, olds in self._groups(partial(_key_token, key, form)):
                    self._match_group(news, olds, key)
                self._drop_matched()

    def match_unchanged(self) -> None:
        """Records without children whose values are all as they were, such as the units of a renamed building."""
        for news, olds in self._groups(lambda one: [one.content.facts]):
            if len(news) == len(olds) == 1 and not olds[0].is_gone:
                self.pairs.append((news[0], olds[0]))
        self._drop_matched()

    def match_evidence(self) -> None:
        """Records whose keys changed, by their links, addresses and children. Likely pairs are left in `doubts`."""
        candidates = {pair: None for news, olds in self._groups(_clues) for pair in _few_pairs(news, olds)}
        judged = [(new, old, is_sure) for new, old in candidates if (is_sure := _is_renamed(new, old)) is not None]
        sure: dict[Sibling, int] = defaultdict(int)
        for new, old, is_sure in judged:
            sure[new] += is_sure
            sure[old] += is_sure
        for new, old, is_sure in judged:
            if is_sure and sure[new] == sure[old] == 1:
                self.pairs.append((new, old))
            else:
                self.doubts.append(DoubtfulMatch(new, old, _compare(new, old)))
        self._drop_matched()

    def match_ids(self) -> None:
        """Records made from the same key whose stored values do not show it, and a parent's one nameless child."""
        for token in (lambda one: [one.content.id], lambda one: [] if one.best_key else ["nameless"]):
            for (new, *_), (old, *_) in self._groups(token):
                if not _is_namesake(new, old):
                    self.pairs.append((new, old))
            self._drop_matched()

    def _groups(self, tokens: Callable[[Sibling], Iterable[Hashable]]) -> Iterator[tuple[list[Sibling], list[Sibling]]]:
        """The unmatched records that share a token, where both sides have some."""
        groups: dict[Hashable, tuple[list[Sibling], list[Sibling]]] = defaultdict(lambda: ([], []))
        for side, siblings in enumerate((self.new, self.old) if self.new and self.old else ()):
            for sibling in siblings:
                for token in tokens(sibling):
                    groups[token][side].append(sibling)
        return ((news, olds) for news, olds in groups.values() if news and olds)

    def _match_group(self, news: list[Sibling], olds: list[Sibling], key: tuple[str, ...]) -> None:
        """Pair off records that share a key. Among twins, each takes the stored one that is most like it."""
        better = {part for earlier in self.entity.key[: self.entity.key.index(key)] for part in earlier}
        possible = []
        for new, old in _few_pairs(news, olds) or _lined_up(news, olds):
            shared = better & new.keys.keys() & old.keys.keys()
            if any(loose_name(new.keys[part]) != loose_name(old.keys[part]) for part in shared):
                continue
            if not _is_namesake(new, old):
                possible.append((new, old))
            elif not old.is_gone:
                self.doubts.append(DoubtfulMatch(new, old, _compare(new, old)))
        if len(possible) > 1:
            possible.sort(key=lambda pair: _likeness(*pair), reverse=True)
        taken: set[Sibling] = set()
        for new, old in possible:
            if new not in taken and old not in taken:
                taken |= {new, old}
                self.pairs.append((new, old))

    def _drop_matched(self) -> None:
        if self.new and self.old:
            matched = {sibling for pair in self.pairs for sibling in pair}
            self.new, self.old = ([one for one in side if one not in matched] for side in (self.new, self.old))


def _key_token(key: Sequence[str], form: Callable[[str], str], sibling: Sibling) -> list[Hashable]:
    return [tuple(form(sibling.keys[part]) for part in key)] if sibling.keys.keys() >= {*key} else []


def _few_pairs(news: list[Sibling], olds: list[Sibling]) -> list[tuple[Sibling, Sibling]]:
    return list(product(news, olds)) if len(news) * len(olds) <= MAX_PAIRS else []


def _lined_up(news: list[Sibling], olds: list[Sibling]) -> list[tuple[Sibling, Sibling]]:
    """Pairs among too many twins to compare each with each: those with one id, and then the rest in order."""
    by_id, seen = {old.content.id: old for old in olds}, {new.content.id for new in news}
    pairs = [(new, by_id[new.content.id]) for new in news if new.content.id in by_id]
    rest = [new for new in news if new.content.id not in by_id], [old for old in olds if old.content.id not in seen]
    return pairs + list(zip(*(sorted(side, key=lambda one: one.content.facts) for side in rest), strict=False))


def _clues(sibling: Sibling) -> list[Hashable]:
    """What a renamed record may still have in common with its stored self."""
    if sibling.is_gone or not sibling.best_key:
        return []
    last_number = marks(sibling.name)[-1:] if sibling.entity.parent else []
    return [*sorted(sibling.links), *sorted(sibling.steady.items()), *last_number]


def _compare(new: Sibling, old: Sibling) -> Comparison:
    agreeing: list[str] = []
    differing: list[str] = []
    for name in sorted(new.steady.keys() & old.steady.keys()):
        ours, theirs = new.steady[name], old.steady[name]
        is_same = ours == theirs or (new.entity.attributes[name].place == "address" and is_same_address(ours, theirs))
        (agreeing if is_same else differing).append(name)
    return Comparison(agreeing, differing, bool(new.links & old.links))


def _likeness(new: Sibling, old: Sibling) -> tuple[object, ...]:
    """Orders the possible pairs among twins. Values come before links, which some sites number by position."""
    agreeing, differing, is_same_link = _compare(new, old)
    unchanged = sum(old.facts.get(name) == value for name, value in new.facts.items())
    labelled = len(_unmapped(new) & _unmapped(old))
    children = len(new.offspring.names & old.offspring.names)
    is_same_id = new.content.id == old.content.id
    return -len(differing), len(agreeing), is_same_link, labelled, children, not old.is_gone, unchanged, is_same_id


def _unmapped(sibling: Sibling) -> set[tuple[str, str]]:
    return {(label, text) for label, text, _ in orjson.loads(sibling.content.unmapped or "[]")}


def _is_namesake(new: Sibling, old: Sibling) -> bool:
    """Whether a top-level record with a stored one's name is another thing: it lies elsewhere, by two signs."""
    attributes = new.entity.attributes
    if new.entity.parent or new.is_numbered or new.content.facts == old.content.facts or new.steady == old.steady:
        return False
    agreeing, differing, is_same_link = _compare(new, old)
    if is_same_link or any(attributes[name].place == "address" for name in agreeing):
        return False
    places = sum(attributes[name].place is not None for name in differing)
    is_moved = len(differing) >= len(agreeing) and (bool(new.links and old.links) or old.is_gone)
    return places > 1 or (places == 1 and is_moved)


def _is_renamed(new: Sibling, old: Sibling) -> bool | None:
    """True if two records with other keys are surely one, False if they may be, and None if they are not."""
    attributes = new.entity.attributes
    agreeing, differing, is_same_link = _compare(new, old)
    ours, theirs = new.offspring.names, old.offspring.names
    has_children = bool(ours and theirs)
    if has_children and len(ours & theirs) < MIN_SHARED_CHILDREN * min(len(ours), len(theirs)):
        return None
    is_same_address = any(attributes[name].place == "address" for name in agreeing)
    is_elsewhere = not is_same_address and any(attributes[name].place for name in differing)
    is_within = _is_longer_form(new, old)
    is_apart = are_apart(new.name, old.name) and not is_within
    if is_same_link:
        if (is_elsewhere or (differing and is_apart)) and not is_within:
            return None
        return not is_apart and not is_elsewhere and (is_within or is_same_address)
    if is_apart or differing:
        return None
    if is_within and new.entity.parent:
        return (has_children or bool(agreeing) or new.is_numbered) and new.name.endswith(old.name) != old.name.endswith(
            new.name
        )
    if is_within:
        return len(agreeing) > 1 and marks(new.name) == marks(old.name)
    return False if is_same_address and has_children else None


def _is_longer_form(new: Sibling, old: Sibling) -> bool:
    """Whether one's name only adds to the other's, as 青竹园(一期) does to 青竹园, or 2-101 to 101."""
    if new.best_key != old.best_key or any(new.keys[part] != old.keys[part] for part in new.best_key[:-1]):
        return False
    short, long = sorted((loose_name(one.keys[one.best_key[-1]]) for one in (new, old)), key=len)
    return short in long and set(marks(short)) <= set(marks(long))
