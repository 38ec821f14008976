"""Training files: articles, each with the topics that a person gave it."""

import re
from collections import Counter
from dataclasses import dataclass
from pathlib import Path

from gleanery.errors import InputError
from gleanery.messages import Message, sentences
from gleanery.stories.article_files import COLUMNS, ArticleRow, read_entries
from gleanery.text.normal import collapse, encodable, fold

MAX_EXAMPLES = 20_000  # cross-validating neighbours takes quadratic time
MAX_CLASSES = 200
_SEPARATOR = re.compile(r"[;；|\n]")


@dataclass(frozen=True)
class TopicExample:
    title: str
    text: str
    topics: frozenset[str]


def read_examples(path: Path) -> tuple[list[TopicExample], list[InputError]]:
    """The usable examples, and what was left out and why. Raises if too little is left to learn from."""
    entries, errors = [], []
    spellings: dict[str, str] = {}
    for entry in read_entries(path, ["category"]):
        if isinstance(entry, InputError):
            errors.append(entry)
        elif names := _topics(entry):
            entries.append((entry, frozenset(spellings.setdefault(fold(name), name) for name in names)))
        else:
            errors.append(InputError(path, Message("topics.no_category"), entry.line))
    sizes = Counter(topic for _, topics in entries for topic in topics)
    examples = []
    for entry, topics in entries:
        lone = {topic for topic in topics if sizes[topic] == 1}
        errors += [
            InputError(path, Message("topics.lone_example", topic=topic[:40]), entry.line) for topic in sorted(lone)
        ]
        if topics - lone:
            examples.append(TopicExample(entry.title, entry.text, topics - lone))
    errors.sort(key=lambda error: error.line or 0)
    _refuse_unfit(path, len(examples), sum(size > 1 for size in sizes.values()), errors)
    return examples, errors


def _topics(entry: ArticleRow) -> list[str]:
    given = next((entry.fields[key] for key in ("category", *COLUMNS["category"]) if key in entry.fields), None)
    values = _SEPARATOR.split(given) if isinstance(given, str) else given if isinstance(given, list) else [given]
    names = (encodable(str(value)) for value in values if isinstance(value, str | int))
    return [name for name in map(collapse, names) if name]


def _refuse_unfit(path: Path, examples: int, classes: int, errors: list[InputError]) -> None:
    if classes < 2:
        first = Message("topics.first_mistake", line=errors[0].line, cause=errors[0].cause) if errors else ""
        raise InputError(path, sentences([Message("topics.few_classes", count=classes), first]))
    if classes > MAX_CLASSES:
        raise InputError(path, Message("topics.many_classes", count=classes, limit=MAX_CLASSES))
    if examples > MAX_EXAMPLES:
        raise InputError(path, Message("topics.many_examples", count=examples, limit=MAX_EXAMPLES))
