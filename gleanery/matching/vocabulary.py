"""The words that matching knows: the built-in ones, and those of the project's `categories/<name>.yaml`."""

from collections.abc import Iterable
from functools import cache
from pathlib import Path
from typing import Annotated, Any, Literal

from pydantic import BeforeValidator

from gleanery.project.yaml_file import Settings, read_yaml, yaml_paths


def _listed(given: object) -> object:
    """Accept a single word in place of a list."""
    return () if given is None else (given,) if isinstance(given, str) else given


Words = Annotated[tuple[str, ...], BeforeValidator(_listed)]
Spellings = Annotated[dict[str, Words], BeforeValidator(lambda given: given or {})]
Condition = Literal["used", "refurbished"]
Kind = Literal["deposit", "service", "contract", "rental", "buy_back"]


class _Words(Settings):
    """The word lists, each explained in `vocabulary.yaml`."""

    brands: Spellings = {}
    lines: Spellings = {}
    synonyms: Spellings = {}
    variants: Words = ()
    terms: Words = ()
    ignored: Words = ()
    colours: Spellings = {}
    accessories: Words = ()
    parts: Words = ()
    gifts: Words = ()
    own_parts: Words = ()
    fits: Words = ()
    comparisons: Words = ()
    bundles: Words = ()
    joiners: Words = ()
    companies: Words = ()
    conditions: Annotated[dict[Condition, Words], BeforeValidator(lambda given: given or {})] = {}
    offer_kinds: Annotated[dict[Kind, Words], BeforeValidator(lambda given: given or {})] = {}
    kind_labels: Words = ()
    denials: Words = ()
    units: Spellings = {}
    specifications: Spellings = {}


class Category(_Words):
    names: Words = ()
    """What titles call a product of this category."""


class MatchingVocabulary(_Words):
    kinds: Spellings = {}


@cache
def built_in_vocabulary() -> MatchingVocabulary:
    return read_yaml(Path(__file__).with_suffix(".yaml")).validate(MatchingVocabulary)


def load_vocabulary(folder: Path) -> MatchingVocabulary:
    """The built-in words with those of every category file in `folder`, which need not exist."""
    vocabulary = built_in_vocabulary()
    for name, path in yaml_paths(folder).items():
        added = read_yaml(path).validate(Category).model_dump()
        added["kinds"] = {name: added.pop("names")}
        vocabulary = MatchingVocabulary(**{key: _joined(known, added[key]) for key, known in vocabulary})
    return vocabulary


def _joined(known: Any, added: Any) -> Iterable[str]:
    if isinstance(known, dict):
        return known | {key: (*known.get(key, ()), *words) for key, words in added.items()}
    return (*known, *added)
