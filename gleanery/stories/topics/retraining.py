"""A project's classifier: what it learns from, when it learns again, and giving stored articles their topics."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import asdict
from pathlib import Path

import orjson

from gleanery.errors import InputError
from gleanery.messages import Message
from gleanery.stories.store import StoryStore, unpack
from gleanery.stories.topics.examples import TopicExample, read_examples
from gleanery.stories.topics.features import count_features
from gleanery.stories.topics.model import Classifier
from gleanery.stories.topics.report import SECTIONS, TrainingReport, learned_in
from gleanery.stories.topics.sections import SectionWords
from gleanery.stories.topics.training import train

MIN_SECTION_ARTICLES = 5
MAX_SECTIONS = 30
EXAMPLES_PER_SECTION = 200
GROWTH = 1.5  # sections are learned again when they have this many times the articles
RECLASSIFIED = 5000  # after that, only so many of the latest articles are given their topics again
BATCH = 500


def learn(store: StoryStore, files: Sequence[Path], files_stamp: str, words: SectionWords) -> None:
    """Retrain if the training file changed or, without one, the sections grew. A bad file keeps the old model."""
    known = learned_in(store)
    if files and files_stamp != known.stamp:
        try:
            if len(files) > 1:
                raise InputError(files[1], Message("topics.second_file", name=files[0].name))
            examples, errors = read_examples(files[0])
        except InputError as error:
            store.remember("learned", asdict(known) | {"stamp": files_stamp, "mistakes": [str(error)]})
        else:
            _replace(store, examples, TrainingReport(files[0].name, files_stamp, [str(error) for error in errors]))
    elif not files:
        _learn_sections(store, known, words)


def classify_waiting(store: StoryStore, words: SectionWords) -> None:
    query = """select number, section, title, text from article indexed by article_unclassified
        join content using (number) where not is_classified limit ?"""
    rows = store.execute(query, [BATCH]).fetchall()
    stored = store.execute("select value from setting where name = 'classifier'").fetchone() if rows else None
    classifier = Classifier.from_bytes(stored[0]) if stored else None
    sections = classifier.classes if classifier and learned_in(store).source == SECTIONS else []
    while rows:
        found: list[dict[str, float]] = [{}] * len(rows)
        if classifier:
            counts = [count_features(title, unpack(text)) for _, _, title, text in rows]
            found = [verdict.topics for verdict in classifier.classify(counts)]
        _save_topics(store, [row[:2] for row in rows], found, sections, words)
        rows = store.execute(query, [BATCH]).fetchall()


def _save_topics(
    store: StoryStore,
    articles: Sequence[tuple[int, str]],
    found: Sequence[dict[str, float]],
    sections: Sequence[str],
    words: SectionWords,
) -> None:
    """Articles are numbers with their sections. A section that was learned as a topic is its articles' first."""
    topic_of = {words.key(name): name for name in sections}
    for (number, section), topics in zip(articles, found, strict=True):
        own = {topic: 1.0} if (topic := topic_of.get(words.key(section))) else {}
        store.execute(
            """update article set is_classified = 1, topics = ?1, revision = iif(topics = ?1, revision, ?2)
            where number = ?3 and not is_classified""",
            [orjson.dumps(own | topics | own).decode(), store.revision, number],
        )


def _learn_sections(store: StoryStore, known: TrainingReport, words: SectionWords) -> None:
    usable = "from article where number = family and not is_gone and section"
    counts = dict(store.execute(f"select section, count(*) {usable} <> '' group by 1"))
    groups = words.group(counts)
    totals = Counter({topic: sum(counts[name] for name in groups[topic]) for topic in sorted(groups)})
    sizes = {topic: size for topic, size in totals.most_common(MAX_SECTIONS) if size >= MIN_SECTION_ARTICLES}
    supply = sum(sizes.values())
    learned = [str(row["topic"]) for row in known.topics]
    has_twins = len(set(map(words.key, learned))) < len(learned)  # 0.1.0 kept 国内 and 国内新闻 apart
    has_new_words = store.setting("section_words", repr(words)) != repr(words)
    store.remember("section_words", repr(words))
    has_new_section = len(sizes) > max(len(learned), 1) or has_twins or has_new_words
    if known.source == SECTIONS and not known.stamp and not has_new_section and supply <= GROWTH * known.supply:
        return
    examples, articles = [], []
    for section in sizes if len(sizes) > 1 else ():
        latest = f"select number {usable} in (select value from json_each(?)) order by number desc limit ?"
        query = f"""select number, section, title, text from article join content using (number)
            where number in ({latest})"""
        rows = store.execute(query, [orjson.dumps(groups[section]).decode(), EXAMPLES_PER_SECTION]).fetchall()
        examples += [TopicExample(title, unpack(text), frozenset([section])) for _, _, title, text in rows]
        articles += [row[:2] for row in rows]
    is_renamed = has_twins or has_new_words or any(name in groups[topic][1:] for topic in sizes for name in learned)
    reclassified = RECLASSIFIED if known.source == SECTIONS and not is_renamed else -1
    if classifier := _replace(store, examples, TrainingReport(supply=supply), reclassified):
        found = [verdict.topics for verdict in classifier.classify_examples()]
        _save_topics(store, articles, found, classifier.classes, words)


def _replace(
    store: StoryStore, examples: list[TopicExample], learned: TrainingReport, reclassified: int = -1
) -> Classifier | None:
    store.execute("delete from setting where name = 'classifier'")
    report, classifier = asdict(learned), None
    if examples:
        classifier, validation = train(examples)
        store.execute("insert into setting values ('classifier', ?)", [classifier.to_bytes()])
        report |= asdict(validation)
    store.remember("learned", report)
    latest = "select number from article order by number desc limit ?"
    store.execute(f"update article set is_classified = 0 where number in ({latest})", [reclassified])
    return classifier
