"""Finding a product's words in an offer's title, however either is spaced."""

from itertools import accumulate

from rapidfuzz import fuzz, process

from gleanery.matching.codes import is_code, nearness
from gleanery.matching.title_parser import ParsedTitle
from gleanery.matching.tokenizer import Gap

MIN_FUZZY_LENGTH = 4
MIN_FUZZY_RATIO = 80
"""One wrong letter in five."""


class TitleSearch:
    """Searches one title. Results are cached, since an offer's candidates share most of their words."""

    def __init__(self, offer: ParsedTitle) -> None:
        self._offer = offer
        self._piece_at = {at: number for number, at in enumerate(accumulate(map(len, offer.pieces), initial=0))}
        self._spans: dict[str, tuple[int, int] | None] = {}
        self._credits = dict.fromkeys((*offer.words, *offer.brands, *offer.models), 1.0)

    def span(self, word: str) -> tuple[int, int] | None:
        """The first whole pieces that spell a word."""
        if word not in self._spans:
            compact, span = self._offer.compact, None
            at = compact.find(word)
            while at >= 0 and not span:
                start, end = self._piece_at.get(at), self._piece_at.get(at + len(word))
                if start is not None and end is not None:
                    span = (start, end)
                at = compact.find(word, at + 1)
            self._spans[word] = span
        return self._spans[word]

    def credit(self, word: str) -> float:
        """How surely the offer holds a word, from 0 to 1."""
        if word not in self._credits:
            self._credits[word] = self._credit(word)
        return self._credits[word]

    def suffix(self, end: int) -> str:
        """The text that directly follows a name, without a separator."""
        offer = self._offer
        return offer.pieces[end] if end < len(offer.pieces) and offer.gaps[end] == Gap.NONE else ""

    def _credit(self, word: str) -> float:
        offer = self._offer
        if span := self.span(word):
            return 1.0 if len(word) > 2 or offer.gaps[span[0]] else 0.8
        if len(word) < MIN_FUZZY_LENGTH:
            return 0.0
        if word in offer.compact or word in offer.description:
            return 0.8
        if is_code(word):
            return 0.85 * max((nearness(word, code) for code in offer.codes), default=0.0)
        return 0.7 * bool(process.extractOne(word, offer.words, scorer=fuzz.ratio, score_cutoff=MIN_FUZZY_RATIO))
