"""What an offer sells: its condition, and whether it is the product or a deposit, a rental, an accessory and so on."""

import re
from collections.abc import Iterable, Iterator, Mapping
from typing import NamedTuple

from gleanery.matching.items import OfferKind
from gleanery.matching.title_parser import ParsedTitle
from gleanery.matching.tokenizer import any_of
from gleanery.matching.vocabulary import MatchingVocabulary, Words
from gleanery.messages import Message, clauses
from gleanery.text.normal import fold, label_key

_GRADE = r"(?<![a-z\d.])(?:[5-9](?:\.\d|\d)?成新|[89][059]新(?![款品])|[五六七八九]{1,2}成新)|grade [abc](?![a-z\d])"
_WORD = re.compile(r"[a-z]{3,}|[\u3400-\u9fff]{2,}")
_REACH = 24
"""How many characters before a word are searched for a denial."""


class _Text(NamedTuple):
    says: str
    """The key of the message that quotes a word from this part of the offer."""
    text: str
    label: str = ""


class OfferKinds:
    def __init__(self, vocabulary: MatchingVocabulary) -> None:
        self._conditions = _patterns(vocabulary.conditions.items())
        self._conditions["used"] = re.compile(f"{any_of(vocabulary.conditions['used'])}|{_GRADE}")
        self._kinds = _patterns(vocabulary.offer_kinds.items())
        self._labels = frozenset(map(label_key, vocabulary.kind_labels))
        # A period or a second denied word may stand between: 送一年延保, 非二手翻新, with 2 year extended warranty.
        words = any_of(
            word for words in (*vocabulary.conditions.values(), *vocabulary.offer_kinds.values()) for word in words
        )
        between = rf"[ -]?|[\d一二两三半]+(?:年|个月|天)|(?:{words})机?[/、]?| \d+[ -]\w+ "
        self._denial = re.compile(rf"(?:{any_of(vocabulary.denials)})(?:{between})$")
        self._bundle = re.compile(any_of(vocabulary.bundles))
        spellings = (*vocabulary.kinds.values(), vocabulary.ignored, vocabulary.colours)
        self._ordinary = re.compile(any_of(word for words in spellings for word in words))

    def of(self, offer: ParsedTitle, product: ParsedTitle | None) -> OfferKind:
        """Words that the product's own entry has say nothing: a catalogue may list used phones, or a rental."""
        own = (
            fold(" ".join([product.plain, product.item.category, *product.specifications.values()])) if product else ""
        )
        texts = list(self._texts(offer))
        condition, condition_reason = self._find(self._conditions, texts, own)
        kind, kind_reason = self._find(self._kinds, texts, own)
        if not kind:
            kind, kind_reason = self._accessory_or_bundle(offer, product, own)
        reason = clauses((condition_reason, kind_reason))
        return OfferKind(condition or "new", kind or "product", reason)

    def added_words(self, offer: ParsedTitle, product: ParsedTitle) -> tuple[str, ...]:
        """What the title adds to the product's name, without colours, amounts and other ordinary words."""
        held = {*product.words, *product.pieces, *product.brands, *offer.brands}
        text = self._ordinary.sub(" ", offer.plain)
        for word in sorted(_WORD.findall(self._ordinary.sub(" ", product.plain)), key=len, reverse=True):
            text = text if word.isascii() else text.replace(word, " ")
        words = _WORD.findall(re.sub(r"\d[a-z]+", " ", text))
        return tuple(word for word in dict.fromkeys(words) if word not in held and word not in product.compact)

    def _texts(self, offer: ParsedTitle) -> Iterator[_Text]:
        item = offer.item
        yield _Text("offer_doubts.title_says", fold(item.title))
        yield _Text("offer_doubts.page_says", fold(item.condition).replace("condition", " "))
        for label, value in item.specifications.items():
            if label_key(label) in self._labels:
                yield _Text("offer_doubts.specification_says", fold(value), label)
        # A category such as 手机/合约机 or "New & Used" holds several sorts, and says nothing of one offer.
        for level in re.split(r"[>›»]| / ", fold(item.category)):
            if not re.search(r"[/&、]| and ", level):
                yield _Text("offer_doubts.category_says", level)

    def _find(self, patterns: Mapping[str, re.Pattern[str]], texts: list[_Text], own: str) -> tuple[str, str]:
        for says, text, label in texts:
            for name, pattern in patterns.items():
                for found in pattern.finditer(text):
                    is_denied = self._denial.search(text[max(0, found.start() - _REACH) : found.start()])
                    if not is_denied and not pattern.search(own):
                        return name, Message(says, word=found[0], label=label)
        return "", ""

    def _accessory_or_bundle(self, offer: ParsedTitle, product: ParsedTitle | None, own: str) -> tuple[str, str]:
        if product is None:
            word = offer.sold.accessory
            return ("accessory", Message("offer_doubts.accessory", word=word)) if word else ("", "")
        if "+" in offer.plain and (found := self._bundle.search(offer.plain)) and not self._bundle.search(own):
            return "bundle", Message("offer_doubts.title_says", word=found[0])
        return "", ""


def _patterns(words: Iterable[tuple[str, Words]]) -> dict[str, re.Pattern[str]]:
    return {name: re.compile(any_of(spellings)) for name, spellings in words}
