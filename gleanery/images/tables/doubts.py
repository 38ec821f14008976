"""Which recognized cells to believe. A column has one type, and one column is often the product of two others."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import combinations, product
from statistics import median

from gleanery.images.tables.recognition import Recognized
from gleanery.messages import Message

Place = tuple[int, int]
"""A cell's row and column."""

SURE = 0.9  # clean print scores above 0.98
MIN_NUMBER_CONFIDENCE = 0.75  # for a number on which two looks agree
MIN_WORDS_CONFIDENCE = 0.45  # lower, since the least certain character is mostly a comma or bracket of either width
MAJORITY = 0.7
MIN_ROWS = 4  # fewer show no pattern
SAMPLE_ROWS = 20

_NUMBER = re.compile(r"(\d{1,3}(,\d{3})+|\d+)(\.\d+)?", re.ASCII)
_DIGITS_AND_MARKS = re.compile(r"[\d.,]*\d[\d.,]*", re.ASCII)
_LOOK_ALIKES = str.maketrans("OoIl|。，．", "00111.,.", " ")


@dataclass(frozen=True)
class Product:
    """Three columns of which the third is the product of the others, such as area, unit price and total."""

    columns: tuple[int, int, int]
    scale: int
    """10,000 for a total in 万."""
    is_exact: bool
    """Whether only the total is rounded. Otherwise the unit price is too, and the last digits prove nothing."""

    def holds(self, texts: tuple[str, ...]) -> bool:
        if not all(map(_NUMBER.fullmatch, texts)):
            return False
        first, second, total = map(_value, texts)
        slack = _last_place(texts[2]) * self.scale
        if not self.is_exact:
            (smaller, _), (_, larger) = sorted([(first, texts[0]), (second, texts[1])])
            slack += smaller * _last_place(larger)
        return total > 100 * _last_place(texts[2]) and abs(first * second - total * self.scale) <= slack


class CellJudge:
    """Settles the text of a table's cells. `doubts` then says why each cell that is not believed is not."""

    def __init__(self, first_looks: dict[Place, Recognized], look_again: Callable[[Place], Recognized]) -> None:
        self._first = first_looks
        self._look_again = look_again
        self._columns: dict[int, list[Place]] = defaultdict(list)
        for place, (text, confidence) in first_looks.items():
            if text or confidence < 1:
                self._columns[place[1]].append(place)
        self._numeric = {column for column, places in self._columns.items() if self._is_numeric(places)}
        self.texts = {place: self._typed(place, look.text) for place, look in first_looks.items()}
        self.doubts: dict[Place, str] = {}
        for column, places in self._columns.items():
            self._check_clarity(places)
            if column in self._numeric:
                self._check_form(places)
        rows = sorted({row for row, _ in first_looks})
        for relation in list(self._products(rows)):
            for row in rows:
                self._check_product(relation, [(row, column) for column in relation.columns])

    def _is_numeric(self, places: list[Place]) -> bool:
        numbers = sum(bool(_NUMBER.fullmatch(self._first[place].text)) for place in places)
        return numbers >= max(MAJORITY * (len(places) - 1), 2)

    def _typed(self, place: Place, text: str) -> str:
        """In a column of numbers, O is 0, l is 1 and 一 is a dash."""
        if place[1] not in self._numeric:
            return text
        digits = text.translate(_LOOK_ALIKES)
        return digits if _NUMBER.fullmatch(digits) else "—" if text == "一" else text

    def _second(self, place: Place) -> Recognized:
        text, confidence = self._look_again(place)
        return Recognized(self._typed(place, text), confidence)

    def _check_clarity(self, places: list[Place]) -> None:
        clear_words = Counter(self.texts[place] for place in places if self._first[place].confidence >= SURE)
        has_few_words = clear_words.total() >= max(2 * len(clear_words), MIN_ROWS)
        for place in places:
            first = Recognized(self.texts[place], self._first[place].confidence)
            if "|" in first.text:
                self.doubts[place] = Message("images.ruled")
                continue
            has_digits = bool(re.search(r"\d", first.text))
            if first.confidence >= SURE or (not has_digits and first.text in clear_words):
                continue
            second = self._second(place)
            worse, better = sorted([first, second], key=lambda look: look.confidence)
            is_number = _DIGITS_AND_MARKS.fullmatch(better.text)
            agree = _letters(worse.text) == _letters(better.text) and (not is_number or worse.text == better.text)
            needed = MIN_NUMBER_CONFIDENCE if is_number else MIN_WORDS_CONFIDENCE
            self.texts[place] = better.text
            if better.confidence < (needed if agree else SURE) or (not agree and worse.confidence >= needed):
                self.doubts[place] = Message("images.unclear_text")
            elif has_few_words and place != places[0] and better.confidence < SURE and better.text not in clear_words:
                self.doubts[place] = Message("images.odd_word")

    def _check_form(self, places: list[Place]) -> None:
        """Doubt a number with a stray mark in it, or one that seems to have lost its decimal point."""
        numbers = [text for place in places if _NUMBER.fullmatch(text := self.texts[place])]
        decimals = [text for text in numbers if "." in text]
        has_points = len(decimals) >= max(MAJORITY * len(numbers), MIN_ROWS)
        too_large = 30 * median(map(_value, decimals)) if has_points else float("inf")
        for place in places:
            text = self.texts[place]
            if not _NUMBER.fullmatch(text):
                if _DIGITS_AND_MARKS.fullmatch(text):
                    self.doubts[place] = Message("images.not_number")
            elif "." not in text and _value(text) > too_large and self._second(place).text != text:
                self.doubts[place] = Message("images.no_point")

    def _products(self, rows: list[int]) -> Iterator[Product]:
        sample = rows[:: max(len(rows) // SAMPLE_ROWS, 1)]
        for (first, second), total in product(combinations(sorted(self._numeric), 2), sorted(self._numeric)):
            if total in (first, second):
                continue
            triples = [tuple(self.texts.get((row, column), "") for column in (first, second, total)) for row in sample]
            triples = [texts for texts in triples if all(map(_NUMBER.fullmatch, texts))]
            for scale, is_exact in product((1, 10_000), (True, False)):
                relation = Product((first, second, total), scale, is_exact)
                if Counter(map(relation.holds, triples))[True] >= max(MAJORITY * len(triples), MIN_ROWS):
                    yield relation
                    break

    def _check_product(self, relation: Product, places: list[Place]) -> None:
        texts = tuple(self.texts.get(place, "") for place in places)
        if not all(re.search(r"\d", text) for text in texts):
            return
        if not relation.holds(texts):
            looks = [
                (Recognized(self._typed(place, self._first[place].text), self._first[place].confidence),
                 self._second(place))
                for place in places
            ]  # fmt: skip
            fitting = set(filter(relation.holds, product(*([look.text for look in pair] for pair in looks))))
            if len(fitting) != 1:
                # A discount or the publisher's slip breaks the product too, so what is plainly printed is kept.
                for place, (first, second) in zip(places, looks, strict=True):
                    if first.text != second.text or min(first.confidence, second.confidence) < 0.98:
                        self.doubts[place] = Message("images.no_product")
                return
            self.texts.update(zip(places, fitting.pop(), strict=True))
        if relation.is_exact:
            for place in places:
                self.doubts.pop(place, None)


def _letters(text: str) -> str:
    """The text without punctuation, and with one letter for I and l, which many typefaces draw alike."""
    return re.sub(r"\W", "", text).replace("I", "l")


def _value(number: str) -> float:
    return float(number.replace(",", ""))


def _last_place(number: str) -> float:
    return 10.0 ** -len(number.partition(".")[2])
