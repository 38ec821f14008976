"""Finding the records that are one real thing. What one site lists separately stays so, unless a person merges it."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import datetime
from itertools import combinations, product
from typing import Any

from gleanery.domain.loose_names import are_apart, is_same_address, loose_name, marks
from gleanery.domain.values import value_key
from gleanery.messages import Message
from gleanery.observations.doubts import agreement
from gleanery.project.decisions import Decision
from gleanery.project.domain import Entity
from gleanery.project.proposals import Proposal
from gleanery.project.terms import fact_term, own_attribute_term

# RapidFuzz's ratio. A three-character name inside a seven-character one scores 60.
MIN_CANDIDATE_RATIO = 55
# One wrong character in four is worth a question; 青竹园 and 紫竹园 (67) are not.
MIN_DOUBTFUL_RATIO = 75
NEAREST_NAMES = 4
# A district alone is shared by too many, so a longer form of a name needs two agreeing values to be fused unasked.
MIN_AGREEMENTS = 2
# Near names are sought among all pairs of two sites' unmatched records; this many take a few seconds.
MAX_NEAR_PAIRS = 50_000_000
# A key that this many records share, such as a stock headline, identifies none of them.
MAX_GROUP = 50

Source = tuple[str, str]
"""A site and its id for a parent. One site gives several lists of siblings where a person has merged their parents."""
Verdicts = Mapping[tuple[str, str], bool]
"""For a sorted pair of source ids, whether a person said that they are the same."""


@dataclass(frozen=True, slots=True, eq=False)
class Candidate:
    """A site's record as it was last seen. Gone records take part, so that a withdrawal changes no id."""

    id: str
    site: str
    url: str
    first_seen_at: datetime
    gone_at: datetime | None
    values: Mapping[str, Any]
    parent_id: str = ""
    former: Mapping[str, Sequence[str]] = field(default_factory=dict)
    """The names and places that it had before. Another site may be slow to follow a rename."""

    @property
    def source(self) -> Source:
        return self.site, self.parent_id

    def is_listed_beside(self, other: "Candidate") -> bool:
        has_ended = self.gone_at is not None and self.gone_at <= other.first_seen_at
        other_has_ended = other.gone_at is not None and other.gone_at <= self.first_seen_at
        return self.source == other.source and not has_ended and not other_has_ended


@dataclass(frozen=True)
class Fusion:
    clusters: list[list[Candidate]]
    """Each with its earliest record first. A record that joins no other is one too."""
    proposals: list[Proposal]


def merge_verdicts(decisions: Sequence[Decision]) -> Verdicts:
    return {
        _pair(decision.subject.get("a", ""), decision.subject.get("b", "")): decision.verdict == "accept"
        for decision in decisions
        if decision.kind == "merge"
    }


def fuse(name: str, entity: Entity, candidates: Sequence[Candidate], verdicts: Verdicts) -> Fusion:
    """Fuse records of one entity in one city, under one parent. Which site came first only orders each cluster."""
    fuser = _Fuser(name, entity, sorted(candidates, key=lambda candidate: (candidate.site, candidate.id)), verdicts)
    for key in entity.key:
        fuser.join_equal(key, str)
        fuser.join_equal(key, loose_name)
        if any(candidate.former for candidate in candidates):
            fuser.join_equal(key, loose_name, with_former=True)
    if entity.key and len(entity.key[0]) == 1 and entity.attributes[entity.key[0][0]].type == "text":
        fuser.join_near(entity.key[0][0])
    clusters: dict[int, list[Candidate]] = defaultdict(list)
    for candidate in sorted(candidates, key=_seniority):
        clusters[id(fuser.cluster_of[candidate])].append(candidate)
    return Fusion(list(clusters.values()), fuser.proposals())


def join_accepted(clusters: Iterable[list[Candidate]], verdicts: Verdicts) -> list[list[Candidate]]:
    """Join the clusters that a person merged, whatever their sites, keys and parents, unless one was also split."""
    cluster_of = {member.id: cluster for cluster in clusters for member in cluster}
    for (one, other), is_same in sorted(verdicts.items()):
        ours, theirs = cluster_of.get(one), cluster_of.get(other)
        if is_same and ours and theirs and ours is not theirs and not _is_split(ours, theirs, verdicts):
            joined = sorted(ours + theirs, key=_seniority)
            cluster_of.update((member.id, joined) for member in joined)
    return list({id(cluster): cluster for cluster in cluster_of.values()}.values())


def _is_split(ours: list[Candidate], theirs: list[Candidate], verdicts: Verdicts) -> bool:
    return any(verdicts.get(_pair(a.id, b.id)) is False for a in ours for b in theirs)


def _seniority(candidate: Candidate) -> tuple[datetime, str, str]:
    return candidate.first_seen_at, candidate.site, candidate.id


def _pair(one: str, other: str) -> tuple[str, str]:
    return (one, other) if one < other else (other, one)


@dataclass
class _Fuser:
    name: str
    entity: Entity
    candidates: list[Candidate]
    verdicts: Verdicts
    asked: dict[tuple[Candidate, Candidate], Proposal] = field(default_factory=dict)

    def __post_init__(self) -> None:
        self.sources = len({candidate.source for candidate in self.candidates})
        clusters = [[candidate] for candidate in self.candidates]
        clusters = join_accepted(clusters, self.verdicts) if self.verdicts else clusters
        self.cluster_of = {member: cluster for cluster in clusters for member in cluster}

    def join_equal(self, key: Sequence[str], form: Callable[[str], str], with_former: bool = False) -> None:
        # A site's record that has left may have had the former name, whatever that site shows now.
        are_all_open = with_former and self.entity.parent is None
        needed = set(key)
        unmatched = [
            one for one in self.candidates if one.values.keys() >= needed and (are_all_open or self._lacks_source(one))
        ]
        if len({one.source for one in unmatched}) < 2:
            return
        groups = defaultdict(list)
        for candidate in unmatched:
            if with_former:
                for spelling in dict.fromkeys(product(*(map(form, self._keys(candidate, part)) for part in key))):
                    groups[spelling].append(candidate)
            else:
                groups[tuple(form(self._key(candidate, part)) for part in key)].append(candidate)
        for group in groups.values():
            if 1 < len(group) <= MAX_GROUP:
                self._join_group(group, key)

    def _lacks_source(self, candidate: Candidate) -> bool:
        """Whether some list of siblings has no current record in the candidate's cluster."""
        cluster = self.cluster_of[candidate]
        return len(cluster) < self.sources or len({one.source for one in cluster if not one.gone_at}) < self.sources

    def _join_group(self, group: list[Candidate], key: Sequence[str]) -> None:
        """Join records with one key. Among namesakes, a pair needs a place in common that no rival has too."""
        pairs = [pair for pair in combinations(group, 2) if self._can_join(*pair)]
        doubts = {pair: self._doubt(*pair, key) for pair in pairs if not self._have_other_keys(*pair, key)}
        has_twins = any(one.is_listed_beside(other) for one, other in combinations(group, 2))
        is_named = self.entity.parent is None and len(self.entity.key) == 1
        if has_twins and not is_named:
            return
        if is_named and (has_twins or any(doubts.values())):
            placed = [pair for pair, doubt in doubts.items() if not doubt and self._places(*pair, are_same=True)]
            rivals = Counter((one, other.source) for pair in placed for one, other in (pair, pair[::-1]))
            for (one, other), doubt in doubts.items():
                is_only = (one, other) in placed and rivals[one, other.source] == rivals[other, one.source] == 1
                doubts[one, other] = None if is_only else doubt or Message("merges.shared_key")
        for (one, other), doubt in doubts.items():
            if doubt:
                self._ask(one, other, key, 0.5, doubt)
            else:
                self._join(one, other)

    def join_near(self, attribute: str) -> None:
        """Names that differ: one that only adds words may be fused, and the other likely pairs go to review."""
        pairs = list(self._near_pairs(attribute))
        rivals: Counter[tuple[Candidate, Source]] = Counter()
        for one, other, _, _ in pairs:
            rivals[one, other.source] += 1
            rivals[other, one.source] += 1
        for one, other, ratio, is_longer_form in pairs:
            if not self._can_join(one, other):
                continue
            agreeing, differing = self._compare(one, other, [attribute])
            is_backed = len(agreeing) >= MIN_AGREEMENTS or self._differ_by_habit(one, other, attribute)
            is_denied = any(self.entity.attributes[name].optional_endings for name in differing)
            is_denied |= any(self._places(a, b, False) for a in self.cluster_of[one] for b in self.cluster_of[other])
            is_only = rivals[one, other.source] == rivals[other, one.source] == 1
            is_sure = is_longer_form and is_backed and is_only and not is_denied
            self._ask(one, other, [attribute], 0.9 if is_sure else ratio / 125, Message("merges.alike"), is_sure)
            if is_sure:
                self._join(one, other)

    def proposals(self) -> list[Proposal]:
        """The merges to review, without those that a later merge has settled."""
        return [proposal for pair, proposal in self.asked.items() if proposal.is_applied or self._can_join(*pair)]

    def _near_pairs(self, attribute: str) -> Iterator[tuple[Candidate, Candidate, float, bool]]:
        named = [candidate for candidate in self.candidates if attribute in candidate.values]
        for source, other_source in combinations(sorted({candidate.source for candidate in named}), 2):
            ours, theirs = self._unmatched(named, source, other_source), self._unmatched(named, other_source, source)
            if not 0 < len(ours) * len(theirs) <= MAX_NEAR_PAIRS:
                continue
            from rapidfuzz import fuzz, process

            names = [loose_name(candidate.values[attribute]) for candidate in theirs]
            for one in ours:
                name = loose_name(one.values[attribute])
                nearest = process.extract(
                    name, names, scorer=fuzz.ratio, limit=NEAREST_NAMES, score_cutoff=self._min_ratio
                )
                for other_name, ratio, position in nearest:
                    is_within = name in other_name or other_name in name
                    if (
                        name != other_name
                        and not are_apart(name, other_name)
                        and (is_within or ratio >= MIN_DOUBTFUL_RATIO)
                    ):
                        yield one, theirs[position], ratio, is_within and marks(name) == marks(other_name)

    def _differ_by_habit(self, one: Candidate, other: Candidate, attribute: str) -> bool:
        """Whether two names differ only by a prefix that one site gives all the siblings, such as the parent's name."""
        if self.entity.parent is None:
            return False
        names = {each: loose_name(each.values[attribute]) for each in self.candidates if attribute in each.values}
        short, long = sorted((one, other), key=lambda candidate: len(names[candidate]))
        extra = names[long].removesuffix(names[short])
        siblings = [name for candidate, name in names.items() if candidate.source == long.source]
        return extra != names[long] and all(name.startswith(extra) for name in siblings)

    @property
    def _min_ratio(self) -> int:
        """The least name similarity of a candidate pair. Low for children, which one site may name by number alone."""
        return MIN_CANDIDATE_RATIO if self.entity.parent is None else 1

    def _unmatched(self, named: list[Candidate], source: Source, other_source: Source) -> list[Candidate]:
        return [
            candidate
            for candidate in named
            if candidate.source == source
            and not any(member.source == other_source and not member.gone_at for member in self.cluster_of[candidate])
        ]

    def _key(self, candidate: Candidate, attribute: str) -> str:
        return value_key(self.entity.attributes[attribute], candidate.values[attribute])

    def _keys(self, candidate: Candidate, attribute: str) -> list[str]:
        """Today's value, and then the former ones."""
        values = (candidate.values[attribute], *candidate.former.get(attribute, ()))
        return [value_key(self.entity.attributes[attribute], value) for value in values]

    def _agree(self, one: Candidate, other: Candidate, attribute: str) -> bool:
        is_address = self.entity.attributes[attribute].place == "address"
        pairs = product(self._keys(one, attribute), self._keys(other, attribute))
        return any(ours == theirs or (is_address and is_same_address(ours, theirs)) for ours, theirs in pairs)

    def _compare(self, one: Candidate, other: Candidate, skipped: Sequence[str]) -> tuple[list[str], list[str]]:
        """The attributes on which two records agree, and those on which they differ."""
        shared = [name for name in one.values if name in other.values and name not in skipped]
        agreeing = [name for name in shared if self._agree(one, other, name)]
        return agreeing, [name for name in shared if name not in agreeing]

    def _have_other_keys(self, one: Candidate, other: Candidate, key: Sequence[str]) -> bool:
        """Whether two records differ in an attribute of a key that is listed before this one."""
        better = {part for earlier in self.entity.key[: self.entity.key.index(tuple(key))] for part in earlier}
        shared = [part for part in better - set(key) if part in one.values and part in other.values]
        return any(loose_name(self._key(one, part)) != loose_name(self._key(other, part)) for part in shared)

    def _doubt(self, one: Candidate, other: Candidate, key: Sequence[str]) -> str | None:
        """Why equal keys are not enough. Under one parent they always are; a city is large enough for namesakes."""
        if self.entity.parent is not None:
            return None
        agreeing, differing = self._compare(one, other, key)
        elsewhere = self._places(one, other, are_same=False)
        is_numbered = all(self.entity.attributes[part].type == "identifier" for part in key)
        if (elsewhere and not agreeing and not is_numbered) or (
            "region" in elsewhere and not (is_numbered and agreeing)
        ):
            return Message("merges.other_places")
        is_name = [bool(self.entity.attributes[name].optional_endings) for name in differing]
        if sum(is_name) >= MIN_AGREEMENTS and not agreeing:
            return Message("merges.only_keys")
        if len(self.entity.key) > 1 and (len(agreeing) < MIN_AGREEMENTS or len(differing) > len(agreeing)):
            return Message("merges.own_keys")
        return None

    def _places(self, one: Candidate, other: Candidate, are_same: bool) -> set[str]:
        """The kinds of place, region and address, in which two records agree, or else those in which they differ."""
        names = self._compare(one, other, ())[0 if are_same else 1]
        return {place for name in names if (place := self.entity.attributes[name].place)}

    def _can_join(self, one: Candidate, other: Candidate) -> bool:
        ours, theirs = self.cluster_of[one], self.cluster_of[other]
        if ours is theirs or one.source == other.source or _is_split(ours, theirs, self.verdicts):
            return False
        return not any(a.is_listed_beside(b) for a in ours for b in theirs)

    def _join(self, one: Candidate, other: Candidate) -> None:
        if self._can_join(one, other):
            cluster = self.cluster_of[one] + self.cluster_of[other]
            self.cluster_of.update(dict.fromkeys(cluster, cluster))

    def _ask(
        self,
        one: Candidate,
        other: Candidate,
        key: Sequence[str],
        confidence: float,
        why: str,
        is_applied: bool = False,
    ) -> None:
        if one.gone_at or other.gone_at:
            return
        a, b = sorted((one, other), key=lambda candidate: candidate.id)
        agreeing, differing = self._compare(a, b, key)
        titles = [f"“{' '.join(str(record.values[part]) for part in key)}”" for record in (a, b)]
        evidence = [why, *(agreement(self.entity, name, a.values[name]) for name in agreeing)]
        for name in differing:
            shown = own_attribute_term(self.entity, name)
            ours, theirs = (fact_term(self.entity, name, record.values[name]) for record in (a, b))
            evidence.append(
                Message("merges.differ", name=shown, one=ours, one_site=a.site, other=theirs, other_site=b.site)
            )
        self.asked[a, b] = Proposal(
            "merge",
            {"entity": self.name, "a": a.id, "b": b.id},
            f"Are {titles[0]} at {a.site} and {titles[1]} at {b.site} the same {self.name}?",
            confidence=round(confidence, 2),
            evidence=evidence,
            samples=[
                Message("merges.sample", title=title, site=record.site, url=record.url)
                for title, record in zip(titles, (a, b), strict=True)
            ],
            url=a.url,
            is_applied=is_applied,
        )
